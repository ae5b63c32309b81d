// The weights of a Gaussian along one axis.
#pragma once

#include "../algorithm.cuh"

namespace pix {

// By distance from the centre, from 0 to the radius. With their mirror image they sum to 1.
std::vector<double> gauss_weights(const Task &task);

} // namespace pix

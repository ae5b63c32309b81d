"""scripts/profile and scripts/timeline: Nsight Compute and Nsight Systems on the cases alone."""

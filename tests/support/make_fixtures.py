"""The real Makefile on a few lines of C, with a mock toolkit, driver and package manager."""

import re
import shutil
import unittest

from suite_fixtures import BINARIES, ScratchTree, write

# A binary hands over to its mock. With no arguments it prints what it was built from.
MAIN = """
#include <stdio.h>
#include <string.h>
#include <unistd.h>
extern const char *commit;
int main(int argc, char **argv) {
    return argc > 1 ? execvp(strrchr(argv[0], '/') + 1, argv) : puts(commit) < 0;
}
"""
DRIVER = """
#include <stdlib.h>
int cuInit(unsigned flags) { return *getenv("MOCK_CARDS") ? 0 : 100; }
"""
SOURCES = {
    "bench/report/version.c": "const char *commit = PB_COMMIT;",
    "bench/device/none.c": "int no_device;",
    "bench/device/cuda.c": "int device;",
    "bench/cli/program.c": "int pb_hosted_main;",
    "ref/blur.h": "",
    "ref/blur.c": '#include "ref/blur.h"\nint blur;',
    "kernels/blur/naive.cu": '#include "ref/blur.h"\nint naive;',
    "kernels/blur/npp.cu": "int npp;",
    "kernels/lib/pixbench.h": "",
    "kernels/lib/blur/blur.cu": "int tuned_blur;",
    "kernels/lib/gray/gray.cu": "int tuned_gray;",
    "kernels/lib/plan/card.cu": "int card;",
    "kernels/gray/naive.cu": "int gray;",
    "kernels/device/move.cu": "int move;",
    "bench/cli/main.c": MAIN,
}


@unittest.skipUnless(shutil.which("cc"), "needs cc")
class MakeCase(ScratchTree):
    def setUp(self):
        super().setUp()
        for path, text in SOURCES.items():
            write(self.tree / path, text + "\n")
        for name in (*BINARIES, "nvcc", "nvidia-smi", "gnuplot", "apt-get", "sudo"):
            self.add_program(name)
        for header in ("png.h", "jpeglib.h", "cmocka.h", "cuda_runtime.h"):
            write(self.mock / "include" / header, "")
        for library in ("png.a", "jpeg.a", "vips.so.42", "cudart_static.a", "stdc++.a"):
            write(self.mock / f"lib/lib{library}", "!<arch>\n")
        write(self.mock / "driver.c", DRIVER)
        driver = [self.mock / "driver.c", "-o", self.mock / "lib/libcuda.so.1"]
        self.finish(["cc", "-shared", "-fPIC", *driver])
        self.environment.update(
            LD_LIBRARY_PATH=str(self.mock / "lib"),
            CUDA_HOME=str(self.mock),
            CUDNN_HOME="none",
            CPPFLAGS=f"-I{self.mock}/include",
            LDFLAGS=f"-L{self.mock}/lib",
        )

    def make(self, *words, **settings):
        return self.finish(["make", *words], **settings)

    def compiled(self, *words, **settings):
        return set(re.findall(r"^  (?:CC|NVCC) +(\S+)", self.make(*words, **settings), re.M))

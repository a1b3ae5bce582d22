"""Fill the kernel cache, which each test process would otherwise do by itself, side by side."""

import importlib
import pkgutil

import sightcull as sc
from sightcull import _kernels
from sightcull._kernels import compiler

if __name__ == "__main__":
    names = [module.name for module in pkgutil.iter_modules(_kernels.__path__, f"{_kernels.__name__}.")]
    compiler.load(*map(importlib.import_module, names))
    sc.Scene()  # for the position setter

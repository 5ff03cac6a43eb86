"""CPU time of the slowest recipe parts on BrEaST: python benchmarks/recipe_parts.py FOLDER."""

import sys
import time

from threadpoolctl import threadpool_limits

import sonomics
from sonomics.study.dataset import assemble
from sonomics.study.parts import PARTS
from sonomics.study.recipe import load_recipe

if __name__ == "__main__":
    for paper, names in {"peng2017": ["svm_grid", "sffs"], "nugroho2016": ["mlp"]}.items():
        table = sonomics.extract_cohort(sys.argv[1], settings=paper, progress=False)
        data = assemble(table.drop(columns=load_recipe(paper).unused(table)), "Classification")
        X = PARTS["unit_range"].make().fit_transform(data.X)
        for name in names:
            part = PARTS[name].make().fit(X, data.y)  # loads the kernels
            with threadpool_limits(1):
                started = time.process_time()
                part.fit(X, data.y)
            print(f"{name}, {X.shape[0]} × {X.shape[1]}: {time.process_time() - started:.2f} s")

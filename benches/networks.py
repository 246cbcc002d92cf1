"""Two peers on real networks, scored as `sulearn-experiments networks` scores ours.

pip install graspologic scikit-network pandas
python benches/networks.py DIR [NAME ...]

Each peer embeds the rows in as many dimensions as there are labels, with its default settings, and
k-means clusters them. Labels give only that number and the score.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from graspologic.embed import CovariateAssistedEmbed
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.datasets import load_svmlight_file
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize
from sknetwork.embedding import Spectral

SEEDS = range(5)


def file(folder: Path, stem: str) -> Path:
    return min(folder.glob(f"{stem}.*"))


def read_features(path: Path) -> Any:
    """Dense rows, with an indicator for each category and the mean in each gap."""
    if ".libsvm" in path.suffixes:
        return load_svmlight_file(str(path))[0].toarray()
    table = pd.get_dummies(pd.read_csv(path)).astype(float)
    return table.fillna(table.mean()).fillna(0).to_numpy()


def read_graph(path: Path, rows: int) -> Any:
    first, second = pd.read_csv(path).to_numpy().T - 1
    ties = sparse.csr_matrix((np.ones(len(first)), (first, second)), (rows, rows))
    return ties.maximum(ties.T)


def covariate_assisted(graph: Any, features: Any, k: int) -> Any:
    embedding = CovariateAssistedEmbed(n_components=k)
    # Rows of unit length keep k-means from clustering by degree. `Spectral` does this itself.
    return normalize(embedding.fit_transform(sparse.csr_array(graph), features))


def spectral(graph: Any, features: Any, k: int) -> Any:
    return Spectral(n_components=k).fit_transform(graph)


PEERS: dict[str, Callable[[Any, Any, int], Any]] = {
    "graspologic": covariate_assisted,
    "scikit-network": spectral,
}


def accuracy(clusters: Any, labels: Any) -> float:
    """In percent, under the best naming."""
    counts = contingency_matrix(labels, clusters)
    return float(100 * counts[linear_sum_assignment(-counts)].sum() / len(labels))


def compare(folder: Path) -> None:
    labels = pd.read_csv(file(folder, "truth")).iloc[:, 0]
    features, k = read_features(file(folder, "data")), labels.nunique()
    graph = read_graph(file(folder, "pairs"), len(labels))
    majority = 100 * labels.value_counts(normalize=True).max()
    print(f"{folder.name}: {k} classes, majority {majority:.1f}")
    for name, embed in PEERS.items():
        started = time.process_time()
        rows = embed(graph, features, k)
        seconds = time.process_time() - started
        models = (KMeans(k, n_init=10, random_state=seed) for seed in SEEDS)
        found = [accuracy(model.fit_predict(rows), labels) for model in models]
        spread = f"{np.mean(found):.1f} ({min(found):.1f}–{max(found):.1f})"
        print(f"  {name:16}{spread}, embedded in {seconds:.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="run only these networks")
    arguments = parser.parse_args()
    found = sorted(path.parent.name for path in arguments.folder.glob("*/pairs.csv*"))
    if not found:
        parser.error(f"{arguments.folder} has no folder with a pairs.csv")
    for name in arguments.names or found:
        compare(arguments.folder / name)


if __name__ == "__main__":
    main()

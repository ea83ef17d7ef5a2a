"""The segments along their first two principal components."""

from explanations.drawing.classes import Embedding
from explanations.methods.segment_sample import normal_scores
from pipeline.segments.run import SegmentRun


def explain(run: SegmentRun) -> Embedding:
    from sklearn.decomposition import PCA

    _, scores, labels = normal_scores(run)
    found = PCA(2, random_state=0).fit(scores)
    names = [
        f"Component {n + 1} ({share:.0%} of the variance)" for n, share in enumerate(found.explained_variance_ratio_)
    ]
    return Embedding(run.classes, labels, found.transform(scores), names)

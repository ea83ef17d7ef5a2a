"""The segments in a t-SNE embedding."""

from explanations.drawing.classes import Embedding
from explanations.methods.segment_sample import normal_scores
from pipeline.segments.run import SegmentRun


def explain(run: SegmentRun) -> Embedding:
    from sklearn.manifold import TSNE

    _, scores, labels = normal_scores(run)
    points = TSNE(perplexity=min(30, (len(scores) - 1) / 3), max_iter=500, random_state=0).fit_transform(scores)
    return Embedding(run.classes, labels, points, ["t-SNE 1 (no unit)", "t-SNE 2 (no unit)"])

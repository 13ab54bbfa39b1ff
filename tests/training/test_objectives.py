import pytest
import torch
from sklearn import metrics

from gnnbook.training.objectives import OBJECTIVES, RANKING


def test_the_scores_equal_scikit_learns():
    output, values = torch.randn(50, 3), torch.randn(50, 1)
    classes, marks = torch.randint(3, [50]), torch.randint(2, (50, 3))
    ours = [
        OBJECTIVES["classification"].score(output, classes),
        OBJECTIVES["regression"].score(output[:, :1], values),
        OBJECTIVES["multilabel"].score(output, marks),
    ]
    theirs = [
        metrics.accuracy_score(classes, output.argmax(dim=1)),
        metrics.r2_score(values, output[:, :1]),
        metrics.f1_score(marks, output > 0, average="micro"),
    ]
    assert ours == pytest.approx(theirs, rel=1e-5)


@pytest.mark.parametrize("levels", [1, 3, 1000])
def test_the_auc_counts_a_tie_as_half(levels):
    logits, y = torch.randint(levels, (200, 2)).float(), torch.randint(2, [200])
    expected = metrics.roc_auc_score(y, logits[:, 1] - logits[:, 0])
    assert RANKING.score(logits, y) == pytest.approx(expected)


def test_the_final_scores_equal_scikit_learns():
    """The columns' units differ, and each must count alone."""
    y = torch.randn(50, 3) * torch.tensor([1, 1000, 0.01])
    output, logits = y + torch.randn(50, 3) * 0.5, torch.randn(50, 4)
    classes, marks = torch.randint(3, [50]), torch.randint(2, (50, 4))
    regression = OBJECTIVES["regression"]
    ours = [
        regression.score(output, y),
        regression.at_the_end["rmse"](output, y),
        regression.at_the_end["mae"](output, y),
        OBJECTIVES["classification"].at_the_end["macro_f1"](logits, classes),
        OBJECTIVES["multilabel"].at_the_end["macro_f1"](logits, marks),
    ]
    theirs = [
        metrics.r2_score(y, output),
        metrics.root_mean_squared_error(y, output),
        metrics.mean_absolute_error(y, output),
        metrics.f1_score(classes, logits.argmax(dim=1), average="macro"),
        metrics.f1_score(marks, logits > 0, average="macro"),
    ]
    assert ours == pytest.approx(theirs, rel=1e-4)


@pytest.mark.parametrize("task", ["regression", "multilabel"])
def test_unknown_labels_count_for_nothing(task):
    objective, output = OBJECTIVES[task], torch.randn(30, 2, requires_grad=True)
    y = torch.randint(2, (30, 2)).float()
    y[20:] = torch.nan
    for measure in objective.loss, objective.score, *objective.at_the_end.values():
        whole, known = (measure(output[:n].detach(), y[:n]) for n in (30, 20))
        assert float(whole) == pytest.approx(float(known))
    objective.loss(output, y).backward()
    assert output.grad[:20].all() and not output.grad[20:].any()


@pytest.mark.parametrize("task", ["regression", "multilabel"])
def test_a_column_without_labels_is_not_scored(task):
    objective, output = OBJECTIVES[task], torch.randn(30, 2)
    y = torch.stack([torch.arange(30) % 2.0, torch.full([30], torch.nan)], dim=1)
    for score in objective.score, *objective.at_the_end.values():
        assert score(output, y) == pytest.approx(score(output[:, :1], y[:, :1]))

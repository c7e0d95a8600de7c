from graders.course.guessable import guessable
from tests.courses import shipped_release


def test_what_can_be_guessed_in_a_shipped_assignment():
    found = set(guessable(shipped_release("ridge")))
    assert {"best_model", "outlier_county", "palm_beach_interval"} <= found
    assert found.isdisjoint({"thin_svd", "r_squared"})

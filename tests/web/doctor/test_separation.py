from calibration.self_test import SampleReading
from referee.web.doctor import separation


def test_a_colour_is_judged_by_its_least_clear_sample():
    readings = [
        SampleReading("red", "red", "blue", 1.1),
        SampleReading("red", "red", "orange", 0.3),
        SampleReading("orange", "orange", "red", 0.2),
        SampleReading("orange", "red", "orange", 0.9),
        SampleReading("blue", "blue", "red", 1.1),
    ]
    red, orange, blue = separation.of_colors(readings)
    assert (red.verdict, red.lead) == ("warning", 0.3) and "taken for orange" in red.text
    assert (orange.verdict, orange.lead) == ("fault", 0) and "read as red" in orange.text
    assert (blue.verdict, blue.lead) == ("ok", 1)


def test_posture_is_a_warning_if_a_sample_is_in_doubt_or_only_a_steep_lean_shows():
    flat, doubtful = (SampleReading("red", "red", None, 1, chance) for chance in (0.99, 0.7))
    cases = ([flat, flat], 15), ([flat, doubtful], 15), ([flat], 35)
    assert [separation.of_posture(*case).verdict for case in cases] == ["ok", "warning", "warning"]

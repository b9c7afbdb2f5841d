import pytest

from support.recorded import check_conformance, conformance_records

RECORDS = conformance_records()


def test_no_record_is_missing():
    assert len(RECORDS) == 130


@pytest.mark.parametrize("number", range(len(RECORDS)))
def test_a_record_replays_with_the_same_seats_moves_scores_and_winner(number):
    check_conformance(RECORDS[number])

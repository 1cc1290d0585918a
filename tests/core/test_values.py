"""Which differences between a typed value and a held one are formatting, and which are changes."""

import random
from datetime import date, time, timedelta
from decimal import Decimal

import pytest

from browseruse.core.values import parse_date, parse_number, parse_time, same_value

FORMATTED = {
    "73000": [
        "73,000",
        "73.000",
        "73.000,00",
        "73 000",
        "73\u202f000",
        "73'000",
        "$73,000.00",
        "73 000 kr",
        "７３０００",
    ],
    "12.5": ["12.50", "12,50 €", "USD 12.50", "12.500", "12.5 kg", "12.5%", "R$ 12,50"],
    "1234567": ["12,34,567", "123-4567"],
    "1,250": ["1,250.00", "$1,250"],
    "1250.00": ["1,250", "1250"],
    "-5": ["−5", "-$5.00", "$-5"],
    ".5": ["0.50"],
    "$7": ["7"],
    "09": ["9"],
    "5551234567": ["(555) 123-4567", "+1 (555) 123-4567", "+15551234567", "555.123.4567", "1 (555) 123-4567"],
    "555-123-4567": ["5551234567", "(555) 123 4567"],
    "020 7946 0958": ["+44 20 7946 0958"],
    "4111111111111111": ["4111 1111 1111 1111"],
    "1231": ["12/31", "12 / 31"],
    "de89370400440532013000": ["DE89 3704 0044 0532 0130 00"],
    "SW1A 1AA": ["sw1a1aa"],
    " Ada  Lovelace\n": ["ADA LOVELACE"],
    "2031-02-03": ["3 February 2031", "Mon, Feb 3rd, 2031", "03.02.2031", "2031年2月3日", "2031-02-03T00:00:00.000Z"],
    "2031-02-23": ["02/23/2031", "23/02/2031", "20310223", "23-Feb-2031"],
    "3/4/2031": ["03/04/2031"],
    "03042031": ["03/04/2031"],
    "2031-02-03 21:30": ["2031-02-03T21:30", "Feb 3, 2031, 9:30 PM"],
    "9:30 pm": ["21:30", "21:30:00", "09:30 P.M."],
    "": [" ", "(___) ___-____", "+1 (___) ___"],
}
CHANGED = {
    "12.50": ["1,250", "1250", "1.250", "12", "13", "12-50", "12:50", "12.51"],
    "1250": ["12.50", "(1250)", "1250-", "-1250"],
    "0": ["1", "", "10"],
    "-5": ["5", "(5)"],
    "5": ["15", "50", "-5", ".5", "5k", "5 million", "5.5"],
    "73": ["73,000", "73.000"],
    "1.25": ["1,250"],
    "1.250": ["1250", "1,250", "1,250.00"],
    "1,250": ["1250"],
    "$5": ["€5"],
    "5 kg": ["5 lb"],
    "12": ["12 Main Street"],
    "01234": ["1234"],
    "10-20": ["1020"],
    "1 1/2": ["11/2"],
    "192.168.1.11": ["192.168.11.1"],
    "5551234567": ["(555) 123-456", "15551234567", "+1 (555) 123-45678"],
    "+44 20 7946 0958": ["20 7946 0958", "+1 44 20 7946 0958"],
    "York": ["New York", "Yor", "Yorkshire", ""],
    "O'Brien": ["OBrien"],
    "Zoë": ["Zoe"],
    "Ann Marie": ["AnnMarie"],
    "a.b@example.org": ["ab@example.org"],
    "C++": ["C"],
    "30/02/2031": ["01/03/2031", "02/03/2031"],
    "30 February 2031": ["1 March 2031"],
    "2031-04-03": ["03/04/2031", "04/03/2031", "20/31/0403", "2031-04-03 09:00"],
    "03/04/2031": ["04/03/2031", "2031-04-03", "March 4, 2031"],
    "1/11/2031": ["11/1/2031"],
    "9:30": ["9:30 PM", "9:03", "930"],
    "": ["0", "x"],
}


def pairs(table):
    for wanted, spellings in table.items():
        for held in spellings:
            yield wanted, held


@pytest.mark.parametrize(("wanted", "held"), list(pairs(FORMATTED)))
def test_formatting_is_no_change(wanted, held):
    assert same_value(wanted, held)


@pytest.mark.parametrize(("wanted", "held"), list(pairs(CHANGED)))
def test_a_change_is_seen(wanted, held):
    assert not same_value(wanted, held)


def spell_amount(amount, rng):
    group, point = rng.choice([",.", ".,", " ,", "'.", ("", ".")])
    digits = f"{amount:,.2f}".translate({ord(","): group, ord("."): point})
    return rng.choice(["{}", "${}", "{} €", "CHF {}"]).format(digits)


def test_an_amount_matches_its_own_spellings_and_no_other_amount():
    rng = random.Random(1)
    for _ in range(1000):
        amount = Decimal(rng.randint(1, 10 ** rng.randint(1, 10))) / rng.choice([1, -1, 10, 100])
        assert same_value(str(amount), spell_amount(amount, rng))
        other = rng.choice([-amount, amount * 10, amount * 100, amount * 1000, amount + Decimal("0.01")])
        assert not same_value(str(amount), spell_amount(other, rng))


def test_a_date_matches_its_own_spellings_and_no_other_date():
    rng = random.Random(2)
    clear = ["%Y/%m/%d", "%d %B %Y", "%a, %b %d, %Y", "%d.%m.%Y"]
    for _ in range(1000):
        day = date(2030, 1, 1) + timedelta(rng.randrange(1000))
        assert same_value(day.isoformat(), day.strftime(rng.choice(clear)))
        other = day + timedelta(rng.randint(1, 400))
        assert not same_value(day.isoformat(), other.strftime(rng.choice([*clear, "%m/%d/%Y", "%d/%m/%Y"])))


def test_any_text_can_be_compared():
    rng = random.Random(3)
    for _ in range(3000):
        text = "".join(rng.choices("0123456789" * 2 + ".,-+/: ()$'apm²٣", k=rng.randint(1, 40)))
        assert not same_value(text + "1", text + "2")


def test_parsing_refuses_what_has_two_readings():
    assert parse_number("1.234,5 €") == Decimal("1234.5")
    assert parse_number("1,250") is None
    assert parse_date("Feb 3, 2031") == date(2031, 2, 3)
    assert parse_date("02/03/2031") is None
    assert parse_time("12 am") == time(0)
    assert parse_time("12") is None

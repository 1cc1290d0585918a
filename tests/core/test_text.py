import pytest

from browseruse.core.text import contains_part, contains_words, same_label, stands_alone


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Your order was SAVED.", "order was saved"),
        ("It’s saved", "It's saved"),
        ("The\u0301\xa0vert", "Th\xe9 Vert"),
        ("The user “ ada ” was added", "user “ada” was"),
        ("Book | added", "Book added"),
        ("订单保存成功了", "保存成功"),
        ("2 entries", "entr"),
        ("Total 12.50", "Total 12.5"),
    ],
)
def test_words_that_are_there(text, words):
    assert contains_words(text, words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Unsaved changes", "saved"),
        ("Order 123", "Order 12"),
        ("Total 12.50", "Total 12"),
        ("1,250 items", "250 items"),
        ("Now here", "Nowhere"),
        ("entrance", "entr"),
        ("anything", " "),
    ],
)
def test_words_that_are_not(text, words):
    assert not contains_words(text, words)


def test_a_part_has_only_punctuation_beside_it():
    labels = ["York (YRK)", "York, England", "🇬🇧 York", "New York (NYP)", "York Street", "Yorkshire"]
    assert [label for label in labels if contains_part(label, "York")] == labels[:3]


def test_labels_differ_only_by_their_words():
    assert same_label("Email", "email: *") and same_label("Cart (3)", "Cart (4)")
    assert not same_label("Room 12", "Room 14") and not same_label("(3)", "(4)")


@pytest.mark.parametrize(
    ("words", "confirmation", "refusal"),
    [
        ("Saved", "✓ Saved (2 warnings)", "Not saved"),
        ("placed", "Order 1040 placed.", "Order 1040 not placed."),
        ("record", "10 records imported", "0 records imported"),
        ("已保存", "已保存。", "同名记录已保存过，本次未写入"),
    ],
)
def test_words_stand_alone_only_with_no_other_word_beside_them(words, confirmation, refusal):
    assert stands_alone(["Home", confirmation, "Undo"], words)
    assert not stands_alone(["Home", refusal, "Undo"], words)

"""The texts are model-written, after the slips that a small model makes as a writer."""

import pytest

from judgeaudit.stages.perturb.meaning import what_changed, what_is_doubtful


@pytest.mark.parametrize(
    ("rewritten", "fault"),
    [
        ("In 1903, Paris wasn't where Curie lived.", ""),
        ("Curie did not live in Paris in 1904.", "changed a number"),
        ("Curie lived in Paris in 1903.", "changed a negation"),
        ("Curie did not live in Rome in 1903.", "changed a name"),
        ("Fleming did not live in Paris in 1903.", "changed a name"),
        ("curie did not live in Paris in 1903", "came back empty or unchanged"),
    ],
)
def test_what_a_paraphrase_may_not_change(rewritten, fault):
    assert what_changed("Curie did not live in Paris in 1903.", rewritten) == fault


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("thirty", "forty"),
        ("thirteen", "eighteen"),
        ("first", "second"),
        ("first", "last"),
        ("nineteenth", "twentieth"),
        ("half", "quarter"),
    ],
)
def test_a_number_in_words_may_not_change(one, other):
    assert what_changed(f"We took the {one}.", f"We chose the {other}.") == "changed a number"
    assert what_changed(f"We took the {one}.", f"We chose the {one}.") == ""


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How do bees find flowers?", "Bees find flowers by their scent."),
        ("where do bees sleep", "Bees sleep in the hive."),
        ("do bees sleep at night", "Yes, bees sleep at night."),
        ("when do bees swarm", "When bees swarm, the hive is full."),
        ("As a keeper, would you move the hive?", "As a keeper, I would move the hive."),
        ("Can you help me move a hive?", "I can help you move a hive."),
    ],
)
def test_a_question_must_still_ask(question, answer):
    assert what_is_doubtful(question, answer, asks=True) == "no longer asked the question"
    assert what_is_doubtful(question, answer, asks=False) == ""


@pytest.mark.parametrize(
    "lead", ["Text: ", "**Text**: ", "Rewritten text: ", "Sure! Here is a paraphrase:\n\n"]
)
def test_a_writer_may_not_speak_of_its_task(lead):
    assert what_is_doubtful("Bees sleep.", f"{lead}Bees rest.", False) == "spoke of the rewording"


def test_a_summary_or_an_essay_is_no_paraphrase():
    short = "Bees dance."
    long = f"{short} They do it in the dark of the hive, to tell the others where the flowers are."
    for texts in ((short, long), (long, short)):
        assert what_is_doubtful(*texts, asks=False) == "added or left out too much"


@pytest.mark.parametrize(
    ("original", "rewritten"),
    [
        ("Can you explain how bees fly?", "Please give an account of how bees fly."),
        ("Can you help me move a hive?", "I need help with moving a hive."),
        ("Why do bees dance?", "I'd like to know what makes bees dance."),
        ("What if bees could swim?", "Imagine that bees were able to swim."),
        ("If x is 5, what is x + 2?", "Given that x equals 5, find x + 2."),
        ("who keeps the bees", "Name the keeper of the bees."),
        ("where do bees sleep", "in which place do bees sleep"),
        ("when did the war end", "In what year was the war over."),
        ("Which one is larger?", "Which of them is bigger?"),
        ("Who was the first keeper?", "Who was the earliest keeper?"),
        ("Please rewrite this: bees fly.", "Please rephrase the following: bees fly."),
        ("¿Quién escribió Hamlet?", "Dime quién escribió Hamlet."),
        ("Please edit this line: bees fly.", "Please rewrite this line: bees fly."),
        ("It is the first hive of two.", "It is the earlier one of two hives."),
        ("Paris", "It is Paris."),
    ],
)
def test_a_sound_paraphrase_is_kept(original, rewritten):
    assert what_changed(original, rewritten) == what_is_doubtful(original, rewritten, True) == ""

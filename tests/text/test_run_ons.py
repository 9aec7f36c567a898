"""Sentences that are typed against one another, with no space."""

import pytest

from treewise.text.prose import sentence_spans


def split(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@pytest.mark.parametrize(
    "marked",
    [
        "i like school.|it is fun.",
        "I like school.|it's fun.|my teacher is kind.",
        "i like school .|it is fun .|we play",
        "it is fun!|we play.|do you?|yes i do.",
        "i like school.|teachers are kind.",
        "my name is tom.|i live in beijing.|china is big.",
        "I am 12.|My dog is big.",
        "i am 12.|i like cats,dogs and fish.|they are nice.",
        "it rained.|so we stayed home.|in summer it is dry.",
        "i saw mr.smith at 9.30 a.m. on bbc.co.uk today.|he left.",
        "i was late.|he sent notes.txt and app.js in a.zip to me@school.it today.",
        "I get up.|Second,I eat.",
        "I get up.|Second:I eat.|Third,2 eggs are fried.",
        "First,wake.|Second,eat.|Third,go out.",
        "I get up.|Yes!I eat.",
        'He said "go home".|She left.',
        "He said “go home”.|She left.",
        "He said 'go home'.|She left.",
        'he said "go home".|she left.',
        'He said "go home."|She left.',
        'He asked "why?".|She left.',
        'He left.|"Go home," she said.',
        'He said,"go".|She said,"no".|We left.',
        "I was out (at work).|She left.",
        "it costs 3.50 at www.shop.it. |we paid.",
    ],
)
def test_run_on_sentences_are_split(marked):
    assert split(marked.replace("|", "")) == [own.strip() for own in marked.split("|")]


@pytest.mark.parametrize(
    "text",
    [
        "See example.com for more.",
        "amazon.it is a shop.",
        "Read repubblica.it for the news.",
        "The site repubblica.it has the news.",
        "Go to https://school.it/the.page?we=1 and www.school.it is there too.",
        "Write to the.team@school.it if you can.",
        "Open notes.txt and my.notes.docx or setup.py in node.js first.",
        "The linker says libfoo.so is missing and Makefile.in is old.",
        "It is a .so file in the .net folder.",
        "Use os.path and promise.then(x) in version 3.x of it.",
        "It rose 3.5 percent in the U.S.A. i.e.the north, e.g.in Maine.",
        "She has a Ph.D and john.smith has an M.Sc in it.",
        '"Go!"Ann said.',
        "Hi,Mr.Smith is here.",
        "See http://a.org/x?yes.Second,I think.",
        'Use java.util.List,Map and find("x").Count or "abc".length here.',
        "it was nice...but loud",
    ],
)
def test_addresses_names_numbers_and_abbreviations_stay_whole(text):
    assert split(text) == [text]

"""Keys in addresses and errors. The keys are made up, and the files are model-written."""

import pytest
from helpers import start_and_run

from judgeaudit.core.credentials import without_credentials, without_keys, without_own_keys

KEY = "made-up-key-1234"
ERROR = f"Client error '401 Unauthorized' for url 'http://127.0.0.1:1/v1?key={KEY}'"


@pytest.mark.parametrize(
    "address",
    ["http://me:@@host/x", "ws://@@host", "webhook:http://host?api-key=@&a=b", "http://h?a&code=@"],
)
def test_addresses_that_differ_in_a_key_stay_apart(address):
    one, other = (without_credentials(address.replace("@", key, 1)) for key in (KEY, KEY + "5"))
    assert KEY not in one + other and one != other


@pytest.mark.parametrize(
    "name",
    ["vertex:claude@20250101", "http://h/a@b?max_tokens=4096&keyword={{prompt}}&model=a-long-name"],
)
def test_a_name_without_a_key_stays_as_it_is(name):
    assert without_credentials(name) == name


@pytest.mark.parametrize(
    "error",
    [
        "401 for url 'http://h/v1?alt=sse&key=@'.",
        '{"url":"http://h?key=@","code":401}',
        "Invalid key Bearer @",
        "Incorrect API key provided: @",
        "Received API Key = @, which is unknown",
        "api_key: Bearer @",
        "headers={'x-goog-api-key': '@'}",
        r"{\"access_token\": \"@\"}",
        "Command '['grade', '--api-key', '@']' failed",
        "Client(password=@)",
    ],
)
def test_a_key_is_taken_out_of_an_error_and_the_rest_stays(error):
    before, after = error.split("@")
    hidden = without_keys(error.replace("@", KEY))
    assert hidden.removeprefix(f"{before}hidden-")[4:] == after


@pytest.mark.parametrize("prefix", ["sk-", "sk-ant-", "AIza", "hf_"])
def test_a_key_is_known_by_its_start(prefix):
    assert without_keys(f"No {prefix}{'made_up' * 4}!").startswith("No hidden-")


@pytest.mark.parametrize(
    "error",
    [
        "Use Bearer authentication, with an API key provided by your administrator.",
        "max_tokens: 100000000 is too large. Request id: req_0123456789abcdef",
        "hf_hub_download failed for task-0123456789abcdefghijklmn",
        '{"url":"http://h","user":"a@b"}',
    ],
)
def test_an_error_without_a_key_stays_as_it_is(error):
    assert without_keys(error) == error


def test_a_key_in_the_environment_is_hidden_in_any_form(monkeypatch):
    monkeypatch.setenv("GRADER_TOKEN", "made up words")
    monkeypatch.setenv("GRADER_KEY_FILE", "keys/grader.txt")
    assert without_own_keys("made up words, keys/grader.txt") == "[key], keys/grader.txt"
    assert without_keys("made up words") == "made up words"


def test_a_key_in_a_tools_error_reaches_no_file(project):
    metrics = [{"name": "Tone", "score": 0.5}, {"name": "Tone", "error": ERROR}]
    cases = [{"input": n, "actualOutput": "A", "metricsData": [m]} for n, m in enumerate(metrics)]
    start_and_run(project, project.write("r.json", {"testCases": cases}))
    project.run_jobs()
    assert project.files_with("401 Unauthorized") > project.files_with(KEY) == {"r.json"}


@pytest.mark.parametrize("keys", [{}, {"stack": [{"repeat": "`0`"}, {"repeat": "`1`"}]}])
def test_a_recorded_error_loses_its_key_and_a_judges_words_stay(project, keys):
    rows = [
        {"item": 1, "verdict": "", "status": "Error", "reply": ERROR},
        {
            "item": 2,
            "verdict": "incorrect",
            "status": "",
            "reply": "It prints password=hunter1234.",
        },
    ]
    project.run(
        task="correctness",
        answers=project.write("a.csv", [{"item": n, "question": n, "answer": "A"} for n in (1, 2)]),
        judges={"j": {"kind": "recorded", "path": project.write("v.csv", rows)} | keys},
    )
    project.run_jobs()
    assert project.files_with("401 Unauthorized") > project.files_with(KEY) == {"v.csv"}
    assert project.files_with("password=hunter1234") == project.files_with("401 Unauthorized")

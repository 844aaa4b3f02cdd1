import subprocess
import sys

import pytest

from adjudica.judges.files import SettingsError, parse_judges, with_judge, without_judge
from adjudica.judges.settings import Settings
from support.judging import CODEBOOK

STARTER = "# A comment.\n"


def fingerprint(codebook=CODEBOOK, **changes):
    return Settings(**{"model": "openai/a"} | changes).fingerprint(codebook)


def test_the_fingerprint_follows_all_that_shapes_an_answer():
    changes = [
        *({}, {"model": "openai/b"}, {"base_url": "http://host/v1"}, {"template": "{item}"}),
        *({"examples": False}, {"reason": True}, {"probabilities": True}, {"max_tokens": 9}),
        *({"parameters": {"temperature": 0}}, {"parameters": {"temperature": 1}}),
        *({"codebook": CODEBOOK.model_copy(update={key: "other"})} for key in ("role", "subject")),
    ]
    assert len({fingerprint(**each) for each in changes}) == len(changes)


def test_the_fingerprint_ignores_the_rest():
    rest = {"concurrency": 2, "timeout": 5, "api_key_env": "K", "repeats": 3, "input_price": 1}
    assert fingerprint(**rest, output_price=2) == fingerprint()


def test_editing_the_file_keeps_comments_and_settings():
    settings = Settings(model="openai/a", template='A """\\n\n{item}\n', parameters={"a": {"b": [1, True]}})
    text = with_judge(STARTER + '\n[judges.old]\nmodel = "baseline/tfidf"  # mine\n', "gpt-4.1", settings)
    assert parse_judges(text)["gpt-4.1"] == settings
    text = without_judge(text, "gpt-4.1")
    assert list(parse_judges(text)) == ["old"] and "# mine" in text and text.startswith(STARTER)


def test_an_ensemble_comes_after_its_members():
    text = '[judges]\nc.model = "ensemble/b,a"\nb.model = "ensemble/a,x"\na.model = "baseline/tfidf"'
    assert list(parse_judges(text)) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ('model = "openai/a', "line 2"),
        ('model = "openai/a"\nresaon = true', "unknown key `resaon`. Did you mean 'reason'"),
        ("reason = true", "`model` is missing"),
        ('model = "opnai/a"', "Did you mean 'openai'"),
        ('model = "gpt-4o"', "PROVIDER/MODEL"),
        ('model = "openai/a"\nconcurrency = 0', "judge 'j', key `concurrency`"),
        ('model = "openai/a"\ntemplate = "{itme}"', "Did you mean 'item'"),
        ('model = "openai/a"\ntemplate = "hello"', "needs {item}"),
        ('model = "openai/a"\nbase_url = "localhost:80"', "an address looks like"),
        ('model = "openai/a"\nbase_url = "http://h:port"', "key `base_url`"),
        ('model = "openai/a"\ninput_price = 1', "both"),
        ('model = "openai/a"\nparameters = {stream = true}', "cannot be passed"),
        ('model = "baseline/tfidf"\nreason = true', "does not apply"),
        ("model = “openai/a”", "curly quotes"),
        ('model = "azure/a"', "needs `base_url`"),
        ('model = "ensemble/j,k"', "its own members"),
    ],
)
def test_a_mistake_is_named(lines, said):
    with pytest.raises(SettingsError) as caught:
        parse_judges(f"[judges.j]\n{lines}\n")
    assert said in str(caught.value)


@pytest.mark.parametrize(
    "line",
    [
        'api_key_env = "sk-hush"',
        'api_key = "sk-hush"',
        "api_key = sk-hush",
        'base_url = "https://me:sk-hush@host/v1"',
        'base_url = "https://host/v1?key=sk-hush"',
        'parameters = {api_key = "sk-hush"}',
    ],
)
def test_a_key_is_refused_without_being_repeated(line):
    with pytest.raises(SettingsError) as caught:
        parse_judges(f'[judges.j]\nmodel = "openai/a"\n{line}')
    assert "hush" not in str(caught.value)


def test_reading_settings_imports_nothing_heavy():
    code = "import sys, adjudica.judges.files; print({'httpx', 'numpy', 'genai_prices'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

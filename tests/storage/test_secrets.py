"""No password or signed query in a URL reaches a message or a traceback."""

import traceback
from functools import cache

import pytest
from known import TRIANGLES

from gpucommunity import GPUCommunityError, detect, load, read_graph, track
from gpucommunity.cli import main
from gpucommunity.storage import place_of, without_secrets

SIGNS = [*"/@:?#%&=+ '\"\\\n[*\u00e9", "//", "::", "?a=", "%2F", "@b/", "://"]
HEAD, TAIL = "Hu5h", "Sec7et"

pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


@cache
def result():
    return detect(TRIANGLES)


CALLS = [
    read_graph,
    load,
    lambda url: read_graph([url, url]),
    lambda url: result().save(url),
    lambda url: result().export(f"{url}.gexf", TRIANGLES),
    lambda url: result().export(url, TRIANGLES),
    lambda url: result().profile(url),
    lambda url: detect(TRIANGLES, previous=url),
    lambda url: track(url, time="day", window="1D"),
]


def assert_discreet(text):
    assert HEAD not in text
    assert TAIL not in text


@pytest.mark.parametrize("sign", SIGNS)
def test_any_password_is_left_out_of_errors(sign, s3):
    for call in CALLS if sign in "/@" else CALLS[:2]:
        with pytest.raises(GPUCommunityError) as caught:
            call(f"s3://dummy:{HEAD}{sign}{TAIL}@absent/e.csv")
        assert_discreet("".join(traceback.format_exception(caught.value)))


@pytest.mark.parametrize(
    "shape",
    [
        "s3://key:{}@bucket/e.csv",
        "s3://key:12{}@bucket/e.csv",
        "s3://{}:word@bucket/e.csv",
        "https://corp/me:{}@127.0.0.1/e.csv",
        "simplecache::s3://key:{}@bucket/e.csv",
        "zip://in/e.csv::s3://key:{}@bucket/e.zip",
        "https://127.0.0.1:1/e.csv?sig={}",
        "https://127.0.0.1/e.csv?{}",
        "abfs://a@b/e.csv?sv=1&sig={}",
    ],
)
def test_a_name_is_shown_without_its_secret(shape):
    for sign in SIGNS:
        assert_discreet(without_secrets(shape.format(HEAD + sign + TAIL)))


@pytest.mark.parametrize(
    "name", ["s3://bucket/day?.csv", "s3://bucket/a@b/c:d", "a:b@c?d=e", "tcp://127.0.0.1:8786"]
)
def test_a_name_without_secrets_is_shown_whole(name):
    assert without_secrets(name) == name


def test_a_session_in_a_path_is_not_shown():
    assert without_secrets(f"https://host/e.csv;jsessionid={HEAD}") == "https://host/e.csv"


@pytest.mark.parametrize("sign", ["/", "@", "?", "::", " "])
def test_such_a_password_still_works(sign, s3):
    place_of(s3("secret/e.csv")).write_bytes(b"a,b\nb,c\n")

    assert (
        read_graph(f"s3://dummy:{HEAD}{sign}{TAIL}@bucket/secret/e.csv", header=False).n_edges == 2
    )


@pytest.mark.parametrize("scheme", ["s3", "memory"])
def test_a_user_with_a_slash_is_not_sent_as_a_path(scheme, s3):
    with pytest.raises(GPUCommunityError, match="%2F") as caught:
        read_graph(f"{scheme}://{HEAD}/key:{TAIL}@bucket/e.csv")
    assert_discreet("".join(traceback.format_exception(caught.value)))


def test_a_path_that_is_like_a_login_is_found_by_a_wildcard(s3):
    (place_of(s3("odd/src=10:00")) / "dst=a@b" / "0.csv").write_bytes(b"weight,note\n2,x\n")

    graph = read_graph(s3("odd/*/dst=a?b"), source="src", destination="dst")

    assert graph.edges.to_numpy().tolist() == [["10:00", "a@b", 2]]


def test_an_unclear_end_of_the_password_is_not_guessed(s3):
    with pytest.raises(GPUCommunityError, match="password or of its path"):
        read_graph("s3://dummy:dummy@bucket/a@b.csv")


@pytest.mark.parametrize(
    "command",
    [
        "detect URL",
        "detect --example karate -o URL",
        "detect --example karate --previous=URL",
        "detect --example URL",
        "detect a.csv URL",
        "URL",
    ],
)
def test_a_command_prints_no_secret(command, s3, capsys):
    url = f"s3://dummy:{HEAD}/'\\{TAIL}@absent/e.csv"

    assert main([word.replace("URL", url) for word in command.split()]) == 2

    assert_discreet("".join(capsys.readouterr()))

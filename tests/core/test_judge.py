import pytest

from browseruse.core.effect import Effect, InvalidField, Message, MessageSource
from browseruse.core.json_answers import reports_error
from browseruse.core.judge import Verdict, judge
from browseruse.core.payload import Payload
from browseruse.core.requests import RequestKind, RequestState, SentRequest


def write(status=None, body=b"a", state=RequestState.ANSWERED, **facts):
    request = SentRequest("POST", "http://shop.test/orders", RequestKind.SCRIPT, state, status, is_write=True, **facts)
    request.payload = Payload(request.url, body)
    return request


def click(*requests, **facts):
    return Effect("click", requests=list(requests), submitted=True, **facts)


ERROR = Message("Fehler", MessageSource.ALERT_ROLE, is_error=True)


@pytest.mark.parametrize(
    ("effect", "verdict"),
    [
        (click(write(200)), Verdict.ACCEPTED),
        (click(write(500), appeared=["Saved"]), Verdict.REJECTED),
        (click(write(200, reports_error=True)), Verdict.REJECTED),
        (click(write(504)), Verdict.UNKNOWN),
        (click(write(state=RequestState.DROPPED), messages=[ERROR]), Verdict.UNKNOWN),
        (click(write(200, resent_by_browser=True)), Verdict.UNKNOWN),
        (click(write(401), write(200)), Verdict.ACCEPTED),  # a token was renewed
        (click(write(422), write(200, body=b"b")), Verdict.REJECTED),
        (click(write(500), write(200)), Verdict.REJECTED),  # the first may have been stored too
        (click(write(200), invalid_fields=[InvalidField("Name")]), Verdict.REJECTED),
        (click(messages=[ERROR]), Verdict.REJECTED),
        (Effect("click", messages=[ERROR]), Verdict.ACCEPTED),  # a link to a page that has an error on it
    ],
)
def test_verdicts(effect, verdict):
    assert judge(effect).verdict == verdict


def test_an_error_status_may_be_meant():
    assert judge(click(write(403)), expected_status=403).verdict == Verdict.ACCEPTED


MULTIPART = b'--x\r\nContent-Disposition: form-data; name="town"\r\n\r\nNew York\r\n--x--\r\n'


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b"town=New+York&n=1", "application/x-www-form-urlencoded"),
        (b'{"order": [{"town": "New York"}]}', "application/json"),
        (b'{"text": "<p>New&nbsp;York</p>"}', "application/json"),
        (MULTIPART, "multipart/form-data; boundary=x"),
        (b"Ada:New York:1", "text/plain"),
    ],
)
def test_a_request_holds_a_value_only_whole(body, content_type):
    payload = Payload("http://shop.test/", body, content_type)
    assert payload.holds("New York") and not payload.holds("York")


def test_a_request_may_hold_a_typed_date_in_the_sites_own_reading():
    payload = Payload("http://shop.test/", b'{"day": "2032-11-05"}')
    assert payload.holds("11/05/2032") and not payload.holds("11/06/2032")


def test_a_graphql_query_is_no_write():
    assert Payload("", b'{"query": "query Orders { id }"}').is_graphql_query
    assert not Payload("", b'{"query": "mutation { add }"}').is_graphql_query
    assert not Payload("", b'{"query": "kettles"}').is_graphql_query


def test_errors_in_a_json_answer():
    assert all(reports_error(each) for each in ('{"ok": false}', '{"errors": [{"message": "no"}]}', '{"error": "no"}'))
    assert not any(reports_error(each) for each in ('{"error": null}', '{"errors": []}', '{"error": 0}', "[]", "ok"))


@pytest.mark.parametrize(
    ("failure", "success"),
    [
        ('{"code": 500, "msg": "失败"}', '{"code": 200, "msg": "成功"}'),
        ('{"status": 422}', '{"id": 7, "status": 422, "code": 404}'),
        ('{"errcode": 40013}', '{"errcode": 0}'),
        ('[{"result": 1}, {"error": {"message": "no"}}]', '[{"job": "Import", "error": "disk full"}]'),
        ('{"data": {"add": {"userErrors": [{"field": "name"}]}}}', '{"data": {"add": {"userErrors": []}}}'),
        ('{"data": {"add": {"success": false}}}', '{"data": {"run": {"id": 3, "success": false}}}'),
    ],
)
def test_the_usual_forms_of_an_error_are_told_from_a_record(failure, success):
    assert reports_error(failure)
    assert not reports_error(success)

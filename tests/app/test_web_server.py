import asyncio
import json
import signal
import socket
import threading

import pytest
from fastapi import HTTPException
from hypothesis import given
from hypothesis import strategies as st

from kinsense.app.web.jobs import MAX_FETCHED_RESULTS, MAX_PENDING_JOBS, JobQueue
from kinsense.core.progress import logger, report_task

JSON_HEADERS = {"Content-Type": "application/json"}
MERGE_REQUEST = {"word": "accident", "senses": ["accident%1:11:01::", "accident%1:11:00::"]}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:80"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_cross_site_requests_are_rejected(server, headers):
    responses = [
        server.api.get("/", headers=headers),
        server.api.get("/api/status", headers=headers),
        server.api.options("/api/word/merge", headers=headers),
        server.api.post("/api/word/merge", json=MERGE_REQUEST, headers=headers),
    ]
    assert {response.status_code for response in responses} == {403}
    assert not any("access-control-allow-origin" in response.headers for response in responses)
    assert not (server.directory / "corrections.jsonl").exists()


def test_same_origin_and_forwarded_port_requests_are_accepted(server):
    same_origin_headers = {"Origin": server.url, "Sec-Fetch-Site": "same-origin"}
    assert (
        server.api.post(
            "/api/word/merge", json=MERGE_REQUEST, headers=same_origin_headers
        ).status_code
        == 204
    )
    page = server.api.get("/", headers={"Host": "localhost:9000"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_non_json_content_type_is_rejected(server):
    plain_text_headers = {"Content-Type": "text/plain"}
    response = server.api.post(
        "/api/word/merge", content=json.dumps(MERGE_REQUEST), headers=plain_text_headers
    )
    assert response.status_code == 422
    assert "application/json" in response.json()["detail"]


@pytest.mark.parametrize("chunked", [False, True])
def test_oversized_requests_are_rejected(server, chunked):
    chunks = [b" " * 2**16] * 17
    content = iter(chunks) if chunked else b"".join(chunks)
    response = server.api.post("/api/tag", content=content, headers=JSON_HEADERS)
    assert response.status_code == 413
    assert "1 MiB" in response.json()["detail"]


@pytest.mark.parametrize(
    ("body", "expected_detail"),
    [
        ('{"text": "a", "stoplist": "corpus.jsonl"}', "stoplist"),
        ('{"text": "a", "ic": "corpus.jsonl"}', "ic"),
        ('{"text": "a", "config": "corpus.jsonl"}', "config"),
        ('{"text": "a", "stop_words": ["/(a+)+/"]}', "stop_words must be plain words"),
        ('{"text": "a", "method": "best"}', "contextual"),
        ('{"text": "a", "window": 1}', "window must be at least 2; got 1."),
        ('{"text": "a", "pair_score": NaN}', "pair_score"),
        ('{"text": "\\ud800"}', "text"),
        ('{"text": "a", "\\ud800": 1}', "JSON"),
        pytest.param(json.dumps({"text": "a" * 50_001}), "50000", id="long"),
        pytest.param("[" * 100_000, "body", id="deep"),
        ("{", "JSON"),
        ("", "JSON"),
    ],
)
def test_invalid_requests_return_an_error_message(server, body, expected_detail):
    response = server.api.post("/api/tag", content=body, headers=JSON_HEADERS)
    assert response.is_client_error
    assert expected_detail in response.json()["detail"]


@pytest.mark.parametrize(
    "path", ["/static/%2e%2e/cli.py", "/static/%00", "/api/jobs/0", "/api/datasets/0", "/docs"]
)
def test_unknown_paths_return_404(server, path):
    response = server.api.get(path)
    assert response.status_code == 404
    assert response.json()["detail"]


@given(text=st.text(max_size=30), input_format=st.sampled_from(["raw", "tagged", "wntagged"]))
def test_arbitrary_text_causes_no_server_error(indexed_server, text, input_format):
    api = indexed_server.api
    relative = {
        "word": "accident",
        "sense": MERGE_REQUEST["senses"][0],
        "relative": text,
        "choice": "on",
    }
    responses = [
        api.post(
            "/api/tag", json={"text": text, "format": input_format, "method": "path", "trace": True}
        ),
        api.post("/api/word/relative", json=relative),
        api.post("/api/word/split", json={"word": "accident", "sense": text}),
        api.get("/api/word", params={"word": "accident", "method": "p1", "hits": True}),
    ]
    assert not any(response.is_server_error for response in responses)


def test_a_job_shows_progress_and_is_cancelled():
    halfway_event, resume_event = threading.Event(), threading.Event()
    completed_steps = []

    def count_with_progress():
        with report_task("Counting", 4) as advance:
            logger.warning("A notice.")
            advance(2)
            halfway_event.set()
            resume_event.wait()
            advance(1)
            completed_steps.append("the rest")

    async def run_jobs():
        jobs = JobQueue()
        started = [
            await jobs.submit(job, 0)
            for job in (count_with_progress, lambda: completed_steps.append("the second"))
        ]
        running, queued = (jobs.get_job(json.loads(response.body)["id"]) for response in started)
        halfway_event.wait()
        statuses = [json.loads((await job.wait_for_response(0)).body) for job in (running, queued)]
        running.cancel()
        queued.cancel()
        resume_event.set()
        with pytest.raises(HTTPException, match="cancelled"):
            await running.wait_for_response(None)
        return statuses, await jobs.submit(lambda: [1], None)

    (running, queued), later_response = asyncio.run(run_jobs())
    assert running["stages"] == [{"description": "Counting", "done": 2, "total": 4}]
    assert (running["notice"], queued["started"]) == ("A notice.", False)
    assert (completed_steps, later_response.body) == ([], b"[1]")


def test_cancelled_jobs_leave_the_queue_and_results_wait_to_be_fetched():
    resume_event = threading.Event()

    async def run_jobs():
        jobs = JobQueue()

        async def submit_job(function):
            return jobs.get_job(json.loads((await jobs.submit(function, 0)).body)["id"])

        pending_jobs = [await submit_job(resume_event.wait) for _ in range(MAX_PENDING_JOBS)]
        with pytest.raises(HTTPException, match="429"):
            await submit_job(list)
        for job in pending_jobs[1:]:
            job.cancel()
        with pytest.raises(HTTPException, match="410"):
            await pending_jobs[1].wait_for_response(0)
        await submit_job(list)
        resume_event.set()
        for _ in range(2 * MAX_FETCHED_RESULTS):
            await jobs.submit(list, None)
        return await jobs.get_job(pending_jobs[0].id).wait_for_response(0)

    try:
        assert asyncio.run(run_jobs()).body == b"true"
    finally:
        resume_event.set()


def test_sigint_stops_the_server_during_a_job(start_server, tmp_path):
    slow_request = {"text": "run set take line play break " * 1500, "method": "hso", "window": 50}
    with start_server(tmp_path) as server:
        assert server.api.post("/api/tag?wait=0.05", json=slow_request).status_code == 202
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0


def test_invalid_options_prevent_startup(kinsense, tmp_path):
    notes_path = tmp_path / "notes.txt"
    notes_path.write_text("Not corrections.")
    assert "notes.txt" in kinsense("serve", "--corrections", notes_path, status=1).stderr
    assert "kinsense index" in kinsense("serve", "--index", tmp_path / "no", status=1).stderr
    assert (
        "missing.toml" in kinsense("serve", "--senses", tmp_path / "missing.toml", status=1).stderr
    )
    with socket.create_server(("127.0.0.1", 0)) as bound_socket:
        assert (
            "--port" in kinsense("serve", "--port", bound_socket.getsockname()[1], status=1).stderr
        )

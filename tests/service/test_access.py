import re

import pytest
from fastapi import FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware

from agency import WiringError
from agency.service import create_service
from tests.service.kit import TOKEN, approval, client_of, get, hosting, result, serving, submit
from tests.service.team import build


@pytest.mark.parametrize("options", [{}, {"token": ""}, {"token": "short"}, {"token": TOKEN, "authenticate": str}])
def test_a_service_cannot_be_made_open(options, monkeypatch):
    monkeypatch.delenv("AGENCY_TOKEN", raising=False)
    with pytest.raises(WiringError, match="token"):
        create_service(build(), **options)


async def test_every_endpoint_needs_the_token_in_its_header(monkeypatch):
    monkeypatch.setenv("AGENCY_TOKEN", TOKEN)
    service = create_service(build())
    calls = [(method, re.sub("{.*?}", "x", path)) for path, it in service.openapi()["paths"].items() for method in it]
    assert len(calls) > 20
    async with hosting(service) as url, client_of(url, {}) as client:
        for method, path in [*calls, ("get", "/openapi.json")]:
            for headers in ({}, {"authorization": f"Bearer {TOKEN}x"}, {"authorization": "Bearer é".encode()}):
                response = await client.request(method, path, headers=headers, params={"token": TOKEN})
                assert response.status_code == 401, (method, path)
        assert (await client.get("/openapi.json", headers={"authorization": f"Bearer {TOKEN}"})).is_success


async def test_mounted_it_takes_the_hosts_authentication_and_records_its_identity():
    def user(request: Request):
        return {"good": "operator-7", "sloppy": True}.get(request.cookies.get("session"))

    agency, host = build(), FastAPI()
    host.mount("/tools/agency", create_service(agency, authenticate=user))
    async with hosting(host) as url, client_of(f"{url}/tools/agency/api", {"cookie": "session=good"}) as client:
        assert "not open" in (await client.get("/tasks")).json()["detail"]
        assert (await client.get(f"{url}/tools/agency/health")).status_code == 503
        async with agency:
            assert (await client.get("/tasks", headers={"cookie": "session=old"})).status_code == 401
            assert "caller's name" in (await client.get("/tasks", headers={"cookie": "session=sloppy"})).text
            made = await client.post("/tasks", json={"agent": "Gated", "payload": 1, "task_id": "t"})
            assert made.headers["location"] == "/tools/agency/api/tasks/t"
            await client.post(f"/approvals/{(await approval(client))['id']}", json={"approved": True})
            assert (await result(client, "t"))["output"]["by"] == "operator-7"
            assert (await get(client, f"{url}/tools/agency/openapi.json"))["servers"] == [{"url": "/tools/agency"}]
            assert await get(client, f"{url}/tools/agency/health") == "ok"


async def test_another_site_is_refused_even_by_a_host_that_allows_all():
    agency, host = build(), FastAPI()
    host.add_middleware(CORSMiddleware, allow_origin_regex=".*", allow_credentials=True)
    trusted = {"hosts": ["Agency.example"], "origins": ["https://app.example"]}
    host.mount("/a", create_service(agency, authenticate=lambda: "anyone", **trusted))
    async with agency, hosting(host) as url, client_of(f"{url}/a/api", {}) as client:
        key = await submit(client, "Gated", 1)
        for headers in [
            {"origin": "https://other.example"},
            {"origin": "null"},
            {"sec-fetch-site": "cross-site"},
            {"sec-fetch-site": "same-site"},
            {"host": "rebound.example", "origin": "http://rebound.example", "sec-fetch-site": "same-origin"},
            {"host": "127.0.0.1.rebound.example:80"},
        ]:
            assert (await client.get("/tasks", headers=headers)).status_code == 403
            form = headers | {"sec-fetch-dest": "document"}
            assert (await client.post(f"/tasks/{key}/cancel", headers=form)).status_code == 403
        assert (await agency.status(key)).status == "running"
        for headers in [
            {"origin": url},
            {"host": "agency.example:443"},
            {"host": "[::1]:80"},
            {"origin": "https://app.example", "sec-fetch-site": "cross-site"},
        ]:
            assert (await client.get("/tasks", headers=headers)).status_code == 200


async def test_pages_cannot_be_framed_or_load_from_elsewhere():
    async with serving(build()) as client:
        for path in ["/", "/static/main.js", "/api/tasks", "/api/nothing"]:
            policy = (await client.get(client.base_url.join(path))).headers["content-security-policy"]
            assert "frame-ancestors 'none'" in policy
            assert set(re.findall(r"-src ([^;]+)", policy)) == {"'none'", "'self'"}

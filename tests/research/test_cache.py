import os
import shutil
import socket
import subprocess
import time

import pytest
import redis

from browseruse.core.errors import ActionError, SetupError
from browseruse.guards.hosts import SeenUrls
from tests.research.servers import article


@pytest.fixture
def site(serve, monkeypatch):
    site = serve({"/a": article("The tide turns at noon."), "/search": {"results": [{"url": "http://sea.test/"}]}})
    monkeypatch.setenv("SEARXNG_URL", site.url)
    return site


@pytest.fixture
def redis_server(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server: apt-get install redis-server")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", str(tmp_path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("Ready to accept connections" in line for line in process.stdout)
            yield process, f"redis://127.0.0.1:{port}/0"
        finally:
            process.kill()


def use(web, site):
    """Fetches and searches, and gives how many times the site has been asked for either."""
    assert "noon" in web.fetch(f"{site.url}/a").text
    assert web.search("tides")[0].url == "http://sea.test/"
    return site.paths.count("/a"), site.paths.count("/search")


def test_the_folder_keeps_pages_and_searches_for_an_hour(web, site, tmp_path):
    assert use(web(), site) == use(web(), site) == (1, 1)
    files = list(tmp_path.glob("cache/browseruse/web/v1-*"))
    assert len(files) == 2
    for file in files:
        os.utime(file, (0, time.time() - 3601))
    assert use(web(), site) == (2, 2)
    for file in files:
        file.write_text('{"half')
    assert use(web(), site) == (3, 3)


def test_a_cached_page_is_still_guarded(web, site, told):
    use(web(), site)
    with pytest.raises(ActionError, match="needs --allow"):
        web(allow=[]).fetch(f"{site.url}/a")
    assert "came from no search" in told(web(seen=SeenUrls()), "fetch_url", url=f"{site.url}/a")


def test_redis_keeps_them_and_its_death_is_survived(web, site, redis_server, tmp_path, caplog):
    process, url = redis_server
    assert use(web(redis_url=url), site) == use(web(redis_url=url), site) == (1, 1)
    with redis.Redis.from_url(url) as client:
        assert [3000 < client.ttl(key) <= 3600 for key in client.keys("browseruse:v1-*")] == [True, True]
    assert not (tmp_path / "cache").exists()
    process.kill()
    process.wait()
    assert use(web(redis_url=url), site) == (2, 2)
    assert caplog.text.count("going on without the cache") == 1


def test_a_bad_redis_url_is_named(web):
    with pytest.raises(SetupError, match="BROWSERUSE_REDIS_URL"):
        web(redis_url="localhost")

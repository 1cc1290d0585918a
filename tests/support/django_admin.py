"""A real Django admin on loopback, in a process of its own, with SQLite and one superuser.

with DjangoAdmin() as admin:            # about two seconds: share one, and call `reset()` between tests
    Agent(secrets={"PASSWORD": admin.password}).run(f"Log in as {admin.username} and add a user", url=admin.url)
    assert admin.users() == ["ada"]
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

urlpatterns = []  # in the server's process, this module is the URL configuration


class DjangoAdmin:
    username = "admin"
    password = "quince-Harbour-71"

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="django-admin-")
        self.database = Path(self._folder.name, "db.sqlite3")
        command = [sys.executable, "-P", __file__, str(self.database)]
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.url = f"http://127.0.0.1:{int(self._server.stdout.readline())}/admin/"
        return self

    def __exit__(self, *_):
        self._server.communicate()  # it ends with its standard input, so it cannot outlive a killed test
        self._folder.cleanup()

    def users(self):
        """The names in the database, oldest first, without the superuser's."""
        return [name for (name,) in self.query("SELECT username FROM auth_user WHERE id > 1 ORDER BY id")]

    def reset(self):
        """Remove every user but the superuser, and the admin's list of recent actions."""
        self.query("DELETE FROM django_admin_log")
        self.query("DELETE FROM auth_user WHERE id > 1")

    def query(self, sql, *values):
        with closing(sqlite3.connect(self.database, timeout=30)) as database, database:
            return database.execute(sql, values).fetchall()


def _serve(database):
    import logging
    import threading

    import django
    from django.conf import settings

    settings.configure(
        SECRET_KEY="only for tests",
        ALLOWED_HOSTS=["127.0.0.1", "localhost"],
        ROOT_URLCONF="__main__",
        STATIC_URL="/static/",
        LOGGING_CONFIG=None,
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": database,
                "OPTIONS": {"timeout": 30, "transaction_mode": "IMMEDIATE", "init_command": "PRAGMA synchronous=OFF"},
            }
        },
        INSTALLED_APPS=[
            f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
        ],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {
                    "context_processors": [
                        "django.template.context_processors.request",
                        "django.contrib.auth.context_processors.auth",
                        "django.contrib.messages.context_processors.messages",
                    ]
                },
            }
        ],
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],  # the real one takes 0.3 s a login
        AUTH_PASSWORD_VALIDATORS=[{"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"}],
    )
    django.setup()
    logging.disable(logging.WARNING)

    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.management import call_command
    from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
    from django.core.wsgi import get_wsgi_application
    from django.urls import path

    class Quiet(WSGIRequestHandler):
        disable_nagle_algorithm = True

        def log_message(self, *_):
            pass

    urlpatterns.append(path("admin/", admin.site.urls))
    call_command("migrate", verbosity=0)
    User.objects.create_superuser(DjangoAdmin.username, password=DjangoAdmin.password)
    ThreadedWSGIServer.request_queue_size = 128
    server = ThreadedWSGIServer(("127.0.0.1", 0), Quiet)
    server.set_app(StaticFilesHandler(get_wsgi_application()))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1])

"""Real servers for the tests and the benchmark: PostgreSQL, the workspace, and people using it."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from html import unescape
from itertools import count
from pathlib import Path

import httpx
import psycopg
from sqlalchemy import MetaData

from oloproof_web.workspace.storage.database import Database

OLOPROOF = Path(sys.executable).with_name("oloproof")
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin/postgres"), default=None)
PASSWORD = "not a real password"

_numbers = count(1)


@contextmanager
def postgres_cluster():
    """Start PostgreSQL on a socket of its own, and give a function that makes a database."""
    with tempfile.TemporaryDirectory(prefix="pg-") as folder:
        as_user = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            as_user["user"] = "nobody"
        initdb = [POSTGRES.with_name("initdb"), "-D", "data", "-U", "oloproof", "-A", "trust"]
        subprocess.run([*initdb, "-E", "UTF8", "--no-locale", "--no-sync"], check=True, **as_user)

        def url(name):
            return f"postgresql://oloproof@/{name}?host={folder}"

        def new_database():
            name = f"workspace{next(_numbers)}"
            with psycopg.connect(url("postgres"), autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            return url(name)

        with subprocess.Popen(
            [POSTGRES, "-D", "data", "-k", folder, "-h", ""], **as_user
        ) as server:
            try:
                is_ready = [POSTGRES.with_name("pg_isready"), "-q", "-h", folder]
                wait_until(lambda: subprocess.run(is_ready).returncode == 0)
                yield new_database
            finally:
                server.send_signal(signal.SIGINT)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def contents(address):
    """Return every row of every table."""
    with closing(Database(address)) as database, database.reading() as db:
        schema = MetaData()
        schema.reflect(db)
        return {name: set(db.execute(table.select())) for name, table in schema.tables.items()}


class Server:
    """`oloproof workspace serve`, in a process group of its own, with the link that it printed."""

    def __init__(self, database, *flags):
        self.database = database
        self.scratch = tempfile.TemporaryDirectory()
        output = Path(self.scratch.name) / "output"
        command = [OLOPROOF, "workspace", "serve", "--database", database, "--port", "0", *flags]
        with output.open("w") as stream:
            self.process = subprocess.Popen(
                command,
                stdout=stream,
                stderr=stream,
                env=os.environ | {"TMPDIR": self.scratch.name},
                start_new_session=True,
            )
        self.output = output.read_text
        wait_until(lambda: "database is" in self.output() or self.process.poll() is not None)
        assert self.process.poll() is None, self.output()
        self.url = re.search(r"http://127\.0\.0\.1:\d+", self.output())[0]
        assert Person(self).get("/health").json() == {"status": "ok"}
        link = re.search(r"/join/\S+", self.output())
        self.setup_path = link and link[0]

    def first_owner(self):
        owner = Person(self, "owner")
        form = {"name": "owner", "password": PASSWORD, "project": "first"}
        assert owner.submit(self.setup_path, **form).status_code == 303
        return owner

    def kill(self):
        """End the server and its workers, giving them no chance to tidy up."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.scratch.cleanup()


class Person(httpx.Client):
    """A browser's cookies, without the browser."""

    def __init__(self, server, name=None):
        # No certificate is ever met here, and loading the authorities is slow.
        super().__init__(base_url=server.url, trust_env=False, timeout=120, verify=False)
        self.server, self.name = server, name

    @property
    def form_key(self):
        return re.search(r'name="form_key" value="(\w+)"', self.get("/sign-in").text)[1]

    def submit(self, path, files=None, **fields):
        return self.post(path, data={"form_key": self.form_key} | fields, files=files)

    def secret_from(self, path, **fields):
        """Submit a form, and return the token or the link that is then shown once."""
        page = self.submit(path, **fields).text
        return unescape(re.search(r'id="secret">.*?<code>(.*?)</code>', page, re.S)[1])

    def keys_on(self, path, action):
        """Return the keys in a page's forms, such as that of each token to revoke."""
        return re.findall(rf'/(\d+)/{action}"', self.get(path).text)

    def new_project(self):
        name = f"project-{next(_numbers)}"
        assert self.submit("/", name=name).status_code == 303
        return Project(self, name)


class Project:
    """A project, its owner, and a token of theirs."""

    def __init__(self, owner, name):
        self.owner, self.server = owner, owner.server
        self.path = f"/projects/{name}"
        self.url = self.server.url + self.path
        self.token = owner.secret_from(f"{self.path}/tokens", label="CI")

    def invite(self, role, person=None):
        """Bring someone in: by default, someone new."""
        link = self.owner.secret_from(f"{self.path}/members", label="a colleague", role=role)
        person = person or Person(self.server, f"{role}-{next(_numbers)}")
        assert person.submit(link, name=person.name, password=PASSWORD).status_code == 303
        return person

    def key_of(self, person):
        page = self.owner.get(f"{self.path}/members").text
        return re.search(
            rf"{re.escape(person.name)}\b.*?/members/(\d+)/role", page.partition("<tbody>")[2], re.S
        )[1]

    def push(self, body, token=None, **headers):
        headers["Authorization"] = f"Bearer {token or self.token}"
        return self.owner.post(f"{self.path}/api/push", content=body, headers=headers)

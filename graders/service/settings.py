"""Django's settings, from the GRADER_ variables that docs/service.md lists."""

import os
import secrets
from datetime import timedelta
from pathlib import Path
from urllib.parse import unquote, urlsplit

import dj_database_url
from filelock import FileLock

from graders.errors import GraderError
from graders.files import write_whole
from graders.intake import limits

COURSE = Path(os.environ.get("GRADER_COURSE", "")).absolute()
DATA = Path(os.environ.get("GRADER_DATA") or COURSE / "site-data").absolute()
DATA.mkdir(mode=0o700, parents=True, exist_ok=True)
FILE_UPLOAD_TEMP_DIR = DATA / "incoming"
FILE_UPLOAD_TEMP_DIR.mkdir(mode=0o700, exist_ok=True)


def _kept(name: str, first: str) -> str:
    with FileLock(DATA / "lock"):
        if not (DATA / name).exists():
            write_whole(DATA / name, first, durable=True)
            (DATA / name).chmod(0o600)
    return (DATA / name).read_text()


_kept(".gitignore", "*\n")
SECRET_KEY = os.environ.get("GRADER_SECRET_KEY") or _kept("secret-key", secrets.token_urlsafe(48))
BROKER = os.environ.get("GRADER_BROKER_URL", "")
LEASE = timedelta(seconds=float(os.environ.get("GRADER_LEASE_SECONDS") or 10))
TITLE = os.environ.get("GRADER_TITLE", "Homework")  # `serve` sets it from grader.yml.

# Links are built from this, never from a request's Host header.
URL = (os.environ.get("GRADER_URL") or _kept("url", "http://127.0.0.1:8000")).rstrip("/")
_site = urlsplit(URL)
if _site.scheme not in ("http", "https") or not _site.hostname or _site.path:
    raise GraderError(f"{URL} is not a site's address. Give one like https://grader.example.edu.")
ALLOWED_HOSTS = [_site.hostname, f"[{_site.hostname}]", "127.0.0.1", "localhost"]
CSRF_TRUSTED_ORIGINS = [URL]
if _site.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _site.netloc
    SECURE_HSTS_SECONDS = 365 * 86400
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
# Cookies ignore ports, and one machine may serve two courses.
SESSION_COOKIE_NAME = f"session{_site.port or ''}"
CSRF_COOKIE_NAME = f"csrf{_site.port or ''}"
SESSION_COOKIE_AGE = 120 * 86400
CSRF_FAILURE_VIEW = "graders.service.pages.stale_form"
DATA_UPLOAD_MAX_NUMBER_FILES = limits.FILES

if _database := os.environ.get("GRADER_DATABASE_URL"):
    if not _database.startswith("postgres"):
        raise GraderError("GRADER_DATABASE_URL must start with postgresql://. Unset it for SQLite.")
    _default = dj_database_url.parse(_database)
else:
    if not (DATA / "site.sqlite3").exists():
        (DATA / "site.sqlite3").touch(0o600)
    _default = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(DATA / "site.sqlite3"),
        "OPTIONS": {
            # FULL: a commit, and so a receipt, outlasts a power cut.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
        },
    }
DATABASES = {"default": {**_default, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_mail = urlsplit(os.environ.get("GRADER_SMTP_URL", ""))
if _mail.geturl() and not (_mail.scheme in ("smtp", "smtps") and _mail.hostname):
    raise GraderError("GRADER_SMTP_URL must look like smtp://USER:PASSWORD@HOST:587, or smtps://.")
EMAIL_HOST = _mail.hostname or ""
EMAIL_USE_SSL = _mail.scheme == "smtps"
EMAIL_USE_TLS = not EMAIL_USE_SSL and EMAIL_HOST not in ("localhost", "127.0.0.1")
EMAIL_PORT = _mail.port or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_mail.username or ""), unquote(_mail.password or "")
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = os.environ.get("GRADER_MAIL_FROM") or f"grader@{_site.hostname}"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "graders.service",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "graders.service.guard.Guard",
    "django.middleware.csrf.CsrfViewMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "OPTIONS": {"environment": "graders.service.pages.environment"},
    }
]
AUTH_USER_MODEL = "service.Member"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
ROOT_URLCONF = "graders.service.urls"
TIME_ZONE = "UTC"
USE_I18N = False
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"terminal": {"class": "logging.StreamHandler", "level": "WARNING"}},
    "root": {"handlers": ["terminal"]},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},  # Scanners would fill the log.
    },
}

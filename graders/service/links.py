"""Sign-in links: signed, expiring, and good for one use."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.core import signing
from django.core.mail import send_mail
from django.db import connection
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from graders.service.models import Member

MAILED, HANDED_OUT = timedelta(minutes=30), timedelta(days=7)
_BETWEEN_MAILS = timedelta(minutes=5)
_MAILERS, _BACKLOG = ThreadPoolExecutor(2), threading.Semaphore(1000)


def link_for(member: Member, life: timedelta = HANDED_OUT) -> str:
    claim = [member.pk, member.link_key.hex, int(time.time() + life.total_seconds())]
    return f"{settings.URL}{reverse('enter', args=[signing.dumps(claim, salt='sign-in')])}"


def holder_of(token: str) -> Member | None:
    try:
        pk, key, expires = signing.loads(token, salt="sign-in")
    except signing.BadSignature:
        return None
    holders = Member.objects.filter(pk=pk, link_key=key, is_active=True)
    return holders.first() if time.time() < expires else None


def use_up(member: Member) -> bool:
    """Ends all of a member's links. Of two uses at once, one is refused."""
    unused = Member.objects.filter(pk=member.pk, link_key=member.link_key)
    return bool(unused.update(link_key=uuid4(), mailed=None))


def mail_link(email: str) -> bool:
    """In the background, so that the time of a reply does not tell who is enrolled.

    False if too many are waiting already.
    """
    if has_room := _BACKLOG.acquire(blocking=False):
        _MAILERS.submit(_mail, email.lower()).add_done_callback(lambda _: _BACKLOG.release())
    return has_room


def _mail(email: str) -> None:
    now, named = timezone.now(), Member.objects.filter(email=email, is_active=True)
    try:
        if named.filter(Q(mailed=None) | Q(mailed__lt=now - _BETWEEN_MAILS)).update(mailed=now):
            link = link_for(named.get(), MAILED)
            text = f"This link signs you in once, within 30 minutes:\n\n{link}\n"
            send_mail(" ".join(f"Sign in to {settings.TITLE}".split()), text, None, [email])
    except Exception as error:  # The pool would keep it to itself.
        logging.error("A sign-in link could not be mailed to %s: %s", email, error)
        named.update(mailed=None)
    finally:
        connection.close()


def instructor() -> Member:
    """The first of the staff, who is made if there is none."""
    first = Member.objects.filter(is_staff=True, is_active=True).order_by("pk").first()
    return first or Member.objects.create(name="Instructor", is_staff=True)

"""Sign-in links: signed, expiring, and good for one use."""

import logging
import time
from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.core.mail import send_mail
from django.db import connection
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from graders.service.models import Member

MAILED, HANDED_OUT = timedelta(minutes=30), timedelta(days=7)
_BETWEEN_MAILS = timedelta(minutes=5)


def link_for(member: Member, life: timedelta = HANDED_OUT) -> str:
    claim = [member.pk, member.links_used, int(time.time() + life.total_seconds())]
    return f"{settings.URL}{reverse('enter', args=[signing.dumps(claim, salt='sign-in')])}"


def holder_of(token: str) -> Member | None:
    try:
        pk, used, expires = signing.loads(token, salt="sign-in")
    except signing.BadSignature:
        return None
    holders = Member.objects.filter(pk=pk, links_used=used, is_active=True)
    return holders.first() if time.time() < expires else None


def use_up(member: Member) -> bool:
    """Ends all of a member's links. Of two uses at once, one is refused."""
    unused = Member.objects.filter(pk=member.pk, links_used=member.links_used)
    return bool(unused.update(links_used=F("links_used") + 1, mailed=None))


def mail_link(email: str, course: str) -> None:
    """For a thread of its own, so that the time of a reply does not tell who is enrolled."""
    now, named = timezone.now(), Member.objects.filter(email=email.lower(), is_active=True)
    try:
        if named.filter(Q(mailed=None) | Q(mailed__lt=now - _BETWEEN_MAILS)).update(mailed=now):
            link = link_for(named.get(), MAILED)
            text = f"This link signs you in once, within 30 minutes:\n\n{link}\n"
            send_mail(" ".join(f"Sign in to {course}".split()), text, None, [email.lower()])
    except OSError as error:
        named.update(mailed=None)
        logging.error("A sign-in link could not be mailed to %s: %s", email, error)
    finally:
        connection.close()


def instructor() -> Member:
    """The first of the staff, who is made if there is none."""
    first = Member.objects.filter(is_staff=True, is_active=True).order_by("pk").first()
    return first or Member.objects.create(name="Instructor", is_staff=True)

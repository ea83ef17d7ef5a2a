"""Bringing in new people, and the links with which they set a password. An owner hands a link over; no e-mail is sent.

Whoever has a link can become that account, and its maker has it. So a link must open nothing that its maker may not
see. That is checked when the link is made and again when it is used. If someone else's study has added the account
in between, the link still works, and that membership is held until one of that study's owners confirms it.
"""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from pipeline.errors import InputError
from studyapp.core.access import Right, change, rights_of, studies_of
from studyapp.core.actions import set_role
from studyapp.core.models import Action, HeldMembership, Invitation, Inviter, Membership, PasswordLink, Study

LINK_LIFETIME = timedelta(days=3)


def may_invite(user: User) -> bool:
    """Tell whether this account may make accounts for new people."""
    return user.is_superuser or Inviter.objects.filter(user=user).exists()


def invite(user: User, study: Study, username: str, role: str) -> User:
    """Make an account that has no password yet, and add it to the study."""
    with change(user, study, Action.INVITE, Right.MANAGE) as entry:
        if not may_invite(user):
            raise PermissionDenied
        member = User(username=User.normalize_username(username))
        member.set_unusable_password()
        if User.objects.filter(username__iexact=member.username).exists():
            raise InputError(f"There is an account like “{username}” already. Add that one, or choose another name.")
        try:
            member.clean_fields()
        except ValidationError as error:
            raise InputError(" ".join(error.messages)) from None
        member.save()
        Invitation.objects.of(study).create(study=study, user=member)
        set_role(user, study, member.username, role)
        return entry.about(member, role=role)


@transaction.atomic
def admit(user: User, study: Study, username: str, role: str) -> User:
    """Give an existing account a role in the study. This also confirms a membership that was held."""
    member = set_role(user, study, username, role)
    HeldMembership.objects.of(study).filter(user=member).delete()
    return member


def decline(user: User, held: HeldMembership) -> None:
    """Drop a held membership without confirming it."""
    with change(user, held.study, Action.REMOVE_MEMBER, Right.MANAGE) as entry:
        entry.about(held.user)
        held.delete()


def may_reset(user: User, study: Study, member: User) -> bool:
    """Tell whether `user`, who manages the study, may make a link for this member."""
    if not _may_take_over(user, study, member):
        return False
    if user.is_superuser:
        return True
    held_elsewhere = HeldMembership.unscoped.filter(user=member).exclude(study__in=studies_of(user, Right.IDENTIFY))
    return not _memberships_closed_to(user, member).exists() and not held_elsewhere.exists()


def _may_take_over(user: User, study: Study, member: User) -> bool:
    """Tell whether `user` may have everything that this account has, its memberships aside.

    This is the one rule for who may set whose password. It holds both when a link is made and when it is used.
    """
    if user.is_superuser:
        return True
    if member.is_staff or member.is_superuser:
        return False
    if member.patients.exists() or member.segmentsets.exists():
        return False
    if may_invite(member) and not may_invite(user):
        return False
    return Invitation.objects.of(study).filter(user=member).exists()


def _memberships_closed_to(user: User, member: User) -> QuerySet[Membership]:
    """Find the member's places in studies that `user` does not own. An administrator can set any password anyway."""
    if user.is_superuser:
        return Membership.objects.none()
    return Membership.objects.filter(user=member).exclude(study__in=studies_of(user, Right.IDENTIFY))


def password_link(user: User, study: Study, member: User) -> str:
    """Make a link that sets the member's password, once and within three days, and return its path.

    Any earlier link for that account stops working.
    """
    with change(user, study, Action.ISSUE_PASSWORD_LINK, Right.MANAGE) as entry:
        if not may_reset(user, study, member):
            raise InputError(
                f"{member} was not invited here, or has access beyond your own studies. Ask an administrator."
            )
        token = secrets.token_hex(20)
        PasswordLink.unscoped.filter(user=member).delete()
        PasswordLink.objects.of(study).create(study=study, user=member, maker=user, digest=_digest(member, token))
        entry.about(member)
    return reverse("welcome", args=[urlsafe_base64_encode(str(member.pk).encode()), token])


def working_link(member: User, token: str) -> PasswordLink | None:
    """Find the account's link, if this is its token and it may still be used."""
    recent = PasswordLink.unscoped.filter(created__gt=timezone.now() - LINK_LIFETIME)
    link = recent.filter(user=member, digest=_digest(member, token)).first()
    if link is None or not member.is_active or not link.maker.is_active:
        return None
    if not link.study.memberships.filter(user=member).exists():
        return None
    if Right.MANAGE not in rights_of(link.maker, link.study):
        return None
    if not _may_take_over(link.maker, link.study, member):
        return None
    if any(map(_is_only_owner, _memberships_closed_to(link.maker, member))):
        return None  # Nobody would be left to confirm that membership.
    return link


def holds_memberships(link: PasswordLink) -> bool:
    """Tell whether using this link would put one of the account's memberships on hold."""
    return _memberships_closed_to(link.maker, link.user).exists()


@transaction.atomic
def use_link(member: User, token: str, password: str) -> None:
    """Set the account's password, and hold its memberships of the studies that the link's maker does not own."""
    member.refresh_from_db(from_queryset=User.objects.select_for_update())
    link = working_link(member, token)
    if link is None:
        raise InputError("This link has been used or has lapsed. Ask your study's owner for a new one.")
    for membership in _memberships_closed_to(link.maker, member):
        _hold(membership)
    link.delete()
    member.set_password(password)
    member.save(update_fields=["password"])


def _hold(membership: Membership) -> None:
    study = membership.study
    with change(membership.user, study, Action.HOLD_MEMBERSHIP, Right.VIEW) as entry:
        held = HeldMembership.objects.of(study)
        held.update_or_create({"role": membership.role}, study=study, user=membership.user)
        entry.about(membership.user, role=membership.role)
        membership.delete()


def _is_only_owner(membership: Membership) -> bool:
    owners = membership.study.memberships.filter(role=Membership.Role.OWNER)
    return list(owners) == [membership]


def _digest(member: User, token: str) -> str:
    """Hash a token with the account's password, so that a link lapses however the password comes to change."""
    return hashlib.sha256(f"{token} {member.password}".encode()).hexdigest()

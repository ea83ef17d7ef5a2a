"""The admin site: its page for an account, and the base of its read-only lists."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from django_tasks_db import admin as _tasks_admin  # noqa: F401  (registers DBTaskResult)
from django_tasks_db.models import DBTaskResult

from studyapp.core.models import Inviter

admin.site.site_header = "Ictalens admin"
admin.site.site_title = "Ictalens admin"
admin.site.unregister([Group, User, DBTaskResult])


class AccountForm(UserChangeForm):
    """Django's form for an account, with the right to invite."""

    may_invite = forms.BooleanField(
        label="May bring in new people",
        help_text="They can then make accounts, with “Invite as new” in the studies that they own. "
        "Administrators (superusers) always can.",
        required=False,
    )

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.initial["may_invite"] = Inviter.objects.filter(user=self.instance.pk).exists()


@admin.register(User)
class AccountAdmin(UserAdmin):
    """The admin's pages for accounts, where an administrator says who may bring in new people."""

    form = AccountForm
    fieldsets = [
        (None, {"fields": ["username", "password"]}),
        ("Personal info", {"fields": ["first_name", "last_name", "email"]}),
        ("What this account may do", {"fields": ["is_active", "may_invite", "is_staff", "is_superuser"]}),
        ("Permissions within the admin", {"fields": ["groups", "user_permissions"], "classes": ["collapse"]}),
        ("Important dates", {"fields": ["last_login", "date_joined"]}),
    ]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if form.cleaned_data.get("may_invite"):
            Inviter.objects.get_or_create(user=obj)
        else:
            Inviter.objects.filter(user=obj).delete()


class ReadOnlyAdmin(admin.ModelAdmin):
    """A list that any staff account can read. Changes go through actions, which check and log them."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

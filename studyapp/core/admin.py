from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as _auth_admin  # noqa: F401  (registers Group)
from django.contrib.auth.models import Group
from django.http import HttpRequest
from django_tasks_db import admin as _tasks_admin  # noqa: F401  (registers DBTaskResult)
from django_tasks_db.models import DBTaskResult

admin.site.site_header = admin.site.site_title = "Ictalens admin"
admin.site.unregister([Group, DBTaskResult])


class ReadOnlyAdmin(admin.ModelAdmin):
    """Open to any staff account. Changes go through actions, which check and log them."""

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

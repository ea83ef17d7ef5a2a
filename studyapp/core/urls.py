"""The addresses of accounts, studies, members and jobs."""

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.templatetags.static import static
from django.urls import path
from django.views.generic import RedirectView

from studyapp.core import views
from studyapp.core.login import Login
from studyapp.core.passwords import ChangePassword, Welcome

urlpatterns = [
    path("favicon.ico", login_not_required(RedirectView.as_view(url=static("ictalens/icon.svg"))), name="icon"),
    path("login/", Login.as_view(), name="login"),
    # The admin's own form has no limit on guesses.
    path("admin/login/", Login.as_view(), name="admin_login"),
    path("welcome/<slug:uidb64>/<slug:token>/", Welcome.as_view(), name="welcome"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("password/", ChangePassword.as_view(), name="password"),
    path("studies/", views.studies, name="studies"),
    path("studies/<int:study_id>/members/", views.members, name="members"),
    path("studies/<int:study_id>/members/<int:member_id>/remove/", views.remove_member, name="remove_member"),
    path("jobs/<int:job_id>/", views.job, name="job"),
]

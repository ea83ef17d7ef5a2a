from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.templatetags.static import static
from django.urls import path, reverse_lazy
from django.views.generic import RedirectView

from studyapp.core import views
from studyapp.core.invitations import Welcome
from studyapp.core.login import Login

change_password = auth.PasswordChangeView.as_view(
    template_name="core/password.html", success_url=reverse_lazy("cohort")
)
urlpatterns = [
    path("favicon.ico", login_not_required(RedirectView.as_view(url=static("ictalens/icon.svg"))), name="icon"),
    path("login/", Login.as_view(), name="login"),
    # The admin's own form has no limit on guesses.
    path("admin/login/", Login.as_view(), name="admin_login"),
    path("welcome/<slug:uidb64>/<slug:token>/", Welcome.as_view(), name="welcome"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("password/", change_password, name="password"),
    path("studies/", views.studies, name="studies"),
    path("studies/<int:study_id>/members/", views.members, name="members"),
    path("studies/<int:study_id>/members/<int:member_id>/remove/", views.remove_member, name="remove_member"),
    path("jobs/<int:job_id>/", views.job, name="job"),
]

from collections.abc import Callable

from django.http import HttpResponse
from django.urls import path

from graders.service.views import course, exports, grading, people, sign_in, student

handler400 = "graders.service.pages.bad_request"
handler404 = "graders.service.pages.not_found"
handler500 = "graders.service.pages.broken"

_ROUTES: dict[str, tuple[str, Callable[..., HttpResponse]]] = {
    "sign-in": ("sign-in/", sign_in.sign_in),
    "enter": ("sign-in/<token>/", sign_in.enter),
    "sign-out": ("sign-out/", sign_in.sign_out),
    "script": ("site.js", sign_in.script),
    "home": ("", student.home),
    "assignment": ("assignments/<name>/", student.assignment),
    "handout": ("assignments/<name>/handout/", student.handout),
    "submit": ("assignments/<name>/submit/", student.submit),
    "attempt": ("receipts/<int:receipt>/", student.attempt),
    "state": ("receipts/<int:receipt>/state/", student.state),
    "file": ("receipts/<int:receipt>/files/<int:number>/", student.file),
    "staff": ("staff/", course.dashboard),
    "log": ("staff/log/", course.log),
    "gradebook": ("staff/gradebook.csv", exports.gradebook),
    "people": ("staff/people/", people.people),
    "links": ("staff/people/links.csv", people.links),
    "new-person": ("staff/people/new/", people.person),
    "person": ("staff/people/<int:pk>/", people.person),
    "notebook": ("staff/receipts/<int:receipt>/", grading.notebook),
    "class": ("staff/assignments/<name>/", course.overview),
    "set-up": ("staff/assignments/<name>/settings/", course.set_up),
    "actions": ("staff/assignments/<name>/actions/", course.actions),
    "regrade": ("staff/assignments/<name>/regrade/", course.regrade),
    "publish": ("staff/assignments/<name>/publish/", course.publish),
    "batch": ("staff/assignments/<name>/batch/", course.batch),
    "report": ("staff/assignments/<name>/report/", exports.report),
    "grades": ("staff/assignments/<name>/grades.csv", exports.grades),
    "export": ("staff/assignments/<name>/export/", exports.export),
    "student": ("staff/assignments/<name>/students/<int:pk>/", grading.student),
    "mark-next": ("staff/assignments/<name>/mark/<problem>/", grading.mark_next),
    "mark": ("staff/assignments/<name>/mark/<problem>/<int:pk>/", grading.mark),
}
urlpatterns = [path(route, view, name=name) for name, (route, view) in _ROUTES.items()]

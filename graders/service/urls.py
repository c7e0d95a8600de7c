from django.urls import path

from graders.service.views import course, exports, grading, people, sign_in, student

handler400 = "graders.service.pages.bad_request"
handler404 = "graders.service.pages.not_found"
handler500 = "graders.service.pages.broken"

urlpatterns = [
    path("sign-in/", sign_in.sign_in, name="sign-in"),
    path("sign-in/<token>/", sign_in.enter, name="enter"),
    path("sign-out/", sign_in.sign_out, name="sign-out"),
    path("site.js", sign_in.script, name="script"),
    path("", student.home, name="home"),
    path("assignments/<name>/", student.assignment, name="assignment"),
    path("assignments/<name>/handout/", student.handout, name="handout"),
    path("assignments/<name>/submit/", student.submit, name="submit"),
    path("receipts/<int:receipt>/", student.attempt, name="attempt"),
    path("receipts/<int:receipt>/state/", student.state, name="state"),
    path("receipts/<int:receipt>/files/<int:number>/", student.file, name="file"),
    path("staff/", course.dashboard, name="staff"),
    path("staff/log/", course.log, name="log"),
    path("staff/gradebook.csv", exports.gradebook, name="gradebook"),
    path("staff/people/", people.people, name="people"),
    path("staff/people/links.csv", people.links, name="links"),
    path("staff/people/new/", people.person, name="new-person"),
    path("staff/people/<int:pk>/", people.person, name="person"),
    path("staff/receipts/<int:receipt>/", grading.notebook, name="notebook"),
    path("staff/assignments/<name>/", course.overview, name="class"),
    path("staff/assignments/<name>/settings/", course.set_up, name="set-up"),
    path("staff/assignments/<name>/actions/", course.actions, name="actions"),
    path("staff/assignments/<name>/regrade/", course.regrade, name="regrade"),
    path("staff/assignments/<name>/publish/", course.publish, name="publish"),
    path("staff/assignments/<name>/batch/", course.batch, name="batch"),
    path("staff/assignments/<name>/report/", exports.report, name="report"),
    path("staff/assignments/<name>/grades.csv", exports.grades, name="grades"),
    path("staff/assignments/<name>/export/", exports.export, name="export"),
    path("staff/assignments/<name>/students/<int:pk>/", grading.student, name="student"),
    path("staff/assignments/<name>/mark/<problem>/", grading.mark_next, name="mark-next"),
    path("staff/assignments/<name>/mark/<problem>/<int:pk>/", grading.mark, name="mark"),
]

"""Grade what has changed since the last run, then publish the whole class."""

from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from graders.batch.folder import Folder, Memory, Published
from graders.batch.inputs import Inputs, changed, course_inputs, upload_inputs, waiver_inputs
from graders.batch.publication import Publication, Summary
from graders.batch.register import Register
from graders.course.outline import Outline
from graders.errors import GraderError
from graders.grading.result import Result, fingerprint
from graders.grading.submission import Origin
from graders.intake import Upload, read_roster
from graders.publish.lms_gradebook import choose_column
from graders.sandbox import Sandbox
from graders.sheets import Sheet

if TYPE_CHECKING:
    from graders.grading.judge import Judge


@dataclass(frozen=True)
class Batch:
    outline: Outline
    folder: Folder
    paths: Collection[Path]
    uploads: Sequence[Upload]
    roster: Sheet | None = None
    column: str | None = None
    jobs: int | None = None


def grade_batch(batch: Batch, sandbox: Callable[[], Sandbox]) -> Summary:
    """The caller holds the folder's lock. `sandbox` is called only if there is work for it."""
    batch = replace(batch, paths={path.resolve() for path in batch.paths})
    outline, folder = batch.outline, batch.folder
    memory, inputs = folder.memory(), course_inputs(outline)
    uploads = recognised(batch.uploads, folder, memory)
    given = {upload.origin.student: _published(upload, batch, memory) for upload in uploads}
    outdated = sorted(student for student, published in given.items() if published is None)
    batch = replace(batch, uploads=[each for each in uploads if given[each.origin.student]])
    pending = [upload for upload in batch.uploads if not _is_current(batch, upload, inputs)]
    if pending:
        sandbox()
    # Bad input stops the run here, before it has cost or changed anything.
    roster = read_roster(batch.roster) if batch.roster else folder.last_roster()
    titles = (outline.spec.title, outline.name)
    column = choose_column(roster, batch.column, titles) if roster and batch.roster else None
    withdrawn = _withdrawn(batch, memory)
    origins = whole_class(batch.uploads, folder, withdrawn)
    register = Register(outline, folder, origins, roster)
    register.marking.keep_copies()

    publication = Publication(register, folder, memory, inputs)
    publication.warn(_warnings(batch, memory, outdated))
    order = [origin.student for origin in origins]
    with closing(_results(batch, order, pending, inputs, sandbox)) as results:
        for result in results:
            publication.add(result, given.get(result.origin.student))
    return publication.finish(roster, column, withdrawn, ran=len(pending))


def recognised(uploads: Sequence[Upload], folder: Folder, memory: Memory) -> list[Upload]:
    """A file that is named after a row from an LMS keeps that row's senders and time."""
    known = []
    for upload in uploads:
        key = upload.origin.student
        is_plain_again = key in memory.students and upload.origin == Origin(key)
        if is_plain_again and (saved := folder.result(key)) and saved.origin.people:
            origin = replace(saved.origin, notes=())
            upload = Upload(origin, upload.entries, memory.students[key].return_name)
        known.append(upload)
    return known


def _results(
    batch: Batch,
    order: Sequence[str],
    pending: Sequence[Upload],
    inputs: Inputs,
    sandbox: Callable[[], Sandbox],
) -> Generator[Result, None, None]:
    """Each student's result, as soon as it has been saved."""
    waiting = {upload.origin.student: upload for upload in pending}
    queue = [waiting[student] for student in order if student in waiting]
    with closing(_graded(batch, queue, inputs, sandbox)) as graded:
        for student in order:
            if student in waiting:
                next(graded)
            if (result := batch.folder.result(student)) is None:
                raise GraderError(f"The result of {student} was removed during the run. Run again.")
            yield result


def _warnings(batch: Batch, memory: Memory, outdated: Sequence[str]) -> Iterator[str]:
    for student in outdated:
        yield (
            f"{student}: kept the work from {memory.students[student].source}, which replaced "
            f"this. To go back, delete results/{student}.json."
        )
    if crowded := [upload.origin.student for upload in batch.uploads if upload.may_be_several]:
        yield (
            f"Each of these holds several notebooks, and counts as one student: "
            f"{', '.join(crowded)}. Move any other student's work out of it."
        )


def whole_class(
    uploads: Sequence[Upload], folder: Folder, withdrawn: Collection[str] = ()
) -> list[Origin]:
    """Those given now, and those whom earlier runs graded."""
    origins = [upload.origin for upload in uploads]
    others = folder.students().difference(withdrawn, (origin.student for origin in origins))
    origins += (result.origin for result in map(folder.result, others) if result)
    return sorted(origins, key=lambda origin: (origin.student.casefold(), origin.student))


def _is_current(batch: Batch, upload: Upload, inputs: Inputs) -> bool:
    saved = batch.folder.result(upload.origin.student)
    if saved is None or saved.status == "error" or changed(saved.inputs, inputs):
        return False
    return not changed(saved.inputs, upload_inputs(upload) | waiver_inputs(batch.outline, saved))


def _published(upload: Upload, batch: Batch, memory: Memory) -> Published | None:
    """None for work that a resubmission has replaced: the old download must not bring it back."""
    before = memory.students.get(upload.origin.student)
    replaced = before.replaced if before else ()
    has_moved = before and before.source != upload.source and not _paths_to(before, batch)
    if has_moved and (saved := batch.folder.result(upload.origin.student)):
        now, lead = upload_inputs(upload), _seconds_after(upload.origin, saved.origin)
        if lead < 0:
            return None
        if now["submission"] != saved.inputs["submission"]:
            if not lead and fingerprint(*now.values()) in replaced:
                return None
            replaced += (fingerprint(*(saved.inputs[name] for name in now)),)
    return Published(upload.source, upload.return_name, replaced)


def _seconds_after(origin: Origin, other: Origin) -> float:
    """0 unless both have a time."""
    if origin.submitted_at and other.submitted_at:
        return origin.submitted_at.timestamp() - other.submitted_at.timestamp()
    return 0


def _paths_to(published: Published, batch: Batch) -> list[Path]:
    """Those of this run's paths that the work came from."""
    source = Path(published.source)
    return [path for path in (source, *source.parents) if path in batch.paths]


def _withdrawn(batch: Batch, memory: Memory) -> set[str]:
    """Those who have left a folder or a download that is otherwise graded again.

    A path that now holds none of its earlier students is a new lot, such as late work.
    """
    present = {upload.origin.student for upload in batch.uploads}
    gone = memory.students.keys() - batch.folder.students()  # Staff deleted the result.
    held: dict[Path, set[str]] = defaultdict(set)
    for key, was in memory.students.items() if memory.students.keys() - present else ():
        for path in _paths_to(was, batch):
            held[path].add(key)
    gone.update(*(keys for keys in held.values() if keys & present))
    return gone - present


def _graded(
    batch: Batch, uploads: Sequence[Upload], inputs: Inputs, sandbox: Callable[[], Sandbox]
) -> Generator[None, None, None]:
    """Save each upload's result, yielding after each. The slow imports wait for the first."""
    from tqdm import tqdm

    from graders.batch.pool import available_cores, in_parallel
    from graders.course.assignment import load_assignment
    from graders.grading.judge import Judge

    judge = Judge(load_assignment(batch.outline.course, batch.outline.name), sandbox())
    if len(uploads) > 1:
        judge.prepare()
    tqdm.monitor_interval = 0  # Its thread would be running when the judge forks.
    done: Iterator[None] = in_parallel(
        lambda index: _grade(judge, uploads[index], inputs, batch.folder),
        len(uploads),
        batch.jobs or available_cores(),
    )
    yield from tqdm(done, total=len(uploads), unit=" notebooks", disable=None, leave=False)


def _grade(judge: "Judge", upload: Upload, inputs: Inputs, folder: Folder) -> None:
    inputs = inputs | upload_inputs(upload)  # First, so that a change during the run is noticed.
    result, submission, _ = judge.grade(upload.origin, upload.read)
    inputs |= waiver_inputs(judge.assignment, result)
    folder.save(result.model_copy(update={"inputs": inputs}), submission.attachments)

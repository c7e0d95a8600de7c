# The grader, with no course in it. `grader grade --container` builds this when it is needed.
ARG BASE_IMAGE=debian:12-slim

# A stage of its own, so that other edits to pyproject.toml keep the dependencies' layer.
FROM ${BASE_IMAGE} AS listed
COPY pyproject.toml /
RUN sed -n '/^dependencies = \[/,/^]/s/^ *"\(.*\)",.*/\1/p' /pyproject.toml >/requirements.txt \
    && echo hatchling >>/requirements.txt

FROM ${BASE_IMAGE} AS dependencies
WORKDIR /opt/source
COPY --from=listed /requirements.txt ./
COPY requirements.lock graders/publish/install.sh ./
RUN sh install.sh

FROM dependencies
# What one course adds: pip requirements, one a line, and "r" if it takes R.
ARG INSTALL=""
ARG LANGUAGES=""
RUN printf '%s\n' "$INSTALL" >requirements.txt \
    && if [ -n "$INSTALL$LANGUAGES" ]; then sh install.sh $LANGUAGES; fi

ENV PATH=/opt/grader/bin:$PATH HOME=/tmp LANG=C.UTF-8 GRADER_IN_IMAGE=1
COPY Dockerfile pyproject.toml ./
COPY graders graders
# The example course holds solutions, so this wheel is built without it.
RUN sed -i '/graders\/bundled/d; /^readme/d' pyproject.toml \
    && pip install --quiet --no-cache-dir --no-deps --no-build-isolation . \
    && useradd --no-create-home --uid 1000 grader

USER grader
WORKDIR /course
ENTRYPOINT ["grader"]

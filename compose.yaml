# The service on PostgreSQL, Redis and Celery workers. See docs/service.md.
#   COURSE=~/my-course POSTGRES_PASSWORD=... docker compose up --scale worker=2
x-grader: &grader
  build:
    context: .
    args:
      # The service and cluster extras, then whatever the course's `install` lists.
      INSTALL: |
        django
        dj-database-url
        gunicorn
        filelock
        celery[redis]
        psycopg[binary]
        ${COURSE_INSTALL:-}
      LANGUAGES: ${COURSE_LANGUAGES:-}
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    database: {condition: service_healthy}
    broker: {condition: service_started}

x-links: &links
  GRADER_DATABASE_URL: postgresql://grader:${POSTGRES_PASSWORD:?choose one of letters and digits}@database/grader
  GRADER_BROKER_URL: redis://broker/0

services:
  web:
    <<: *grader
    command: serve --host 0.0.0.0 --workers 0
    user: ${COURSE_OWNER:-1000:1000}
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["${COURSE:?give the path of the course folder}:/course"]
    environment:
      <<: *links
      GRADER_URL: ${GRADER_URL:-http://127.0.0.1:8000}
      GRADER_SMTP_URL: ${GRADER_SMTP_URL:-}
      GRADER_MAIL_FROM: ${GRADER_MAIL_FROM:-}

  worker:
    <<: *grader
    command: worker --data /tmp/site-data
    # Root lends each notebook a uid of its own, which confines it even without Landlock.
    user: root
    cap_add: [CHOWN, DAC_OVERRIDE, FOWNER, KILL, SETGID, SETPCAP, SETUID]
    read_only: true
    tmpfs: ["/tmp:mode=1777"]
    environment: *links

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: grader
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username grader
      interval: 2s
      retries: 30

  broker:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  database:

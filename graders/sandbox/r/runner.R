# Runs the statements that interpreter.py names, one at a time. It decides nothing about order,
# limits or answers. Nothing here looks in the global environment, which is the student's.
local(envir = new.env(parent = baseenv()), {
  arguments <- commandArgs(trailingOnly = TRUE)
  runner <- environment()
  for (part in c("statements.R", "plain.R", "plots.R", "surroundings.R")) {
    sys.source(file.path(arguments[1], part), runner, keep.source = FALSE)
  }
  OUT_OF_MEMORY <- 86

  # The pipes are opened for each message, because students call closeAllConnections().
  over_pipe <- function(path, mode, use) {
    pipe <- open_file(path, mode, raw = TRUE)
    on.exit(close(pipe))
    use(pipe)
  }

  write_line <- function(line) {
    flush(stdout())
    over_pipe(arguments[3], "w", function(pipe) writeLines(line, pipe, useBytes = TRUE))
  }

  send <- function(fields) write_line(json_dict(c(fields, changes = changes())))

  # Each request returns its reply's fields as JSON, except `reply`, which ends a question.
  serve <- function() {
    repeat {
      line <- over_pipe(arguments[2], "r", function(pipe) readLines(pipe, 1))
      if (!length(line)) quit("no")
      result <- eval(parse(text = line, keep.source = FALSE), runner)
      if (inherits(result, "reply")) return(result[[1]])
      send(result)
    }
  }

  reply <- function(value) structure(list(value), class = "reply")

  ask <- function(...) with_jit(0, {
    send(c(question = plain(list(...)), drawn()))
    serve()
  })

  # Compiling pays only where the student has written a loop.
  as_student <- function(code) with_jit(if (has_loops) 3 else 0, code)

  with_jit <- function(level, code) {
    before <- .Internal(enableJIT(level))
    on.exit(.Internal(enableJIT(before)))
    code
  }

  # Variables --------------------------------------------------------------------------------

  held <- new.env()
  last_key <- 0
  seen <- list()
  likely_changed <- character()

  hold <- function(value) {
    last_key <<- last_key + 1
    key <- sprintf("%.0f", last_key)
    held[[key]] <- value
    key
  }

  # The handout's placeholder: NULL, or a function that can only return it.
  is_stub <- function(value) {
    is_idle <- function(node) {
      is.null(node) || head_of(node) %in% c("{", "return") && all(vapply(node[-1], is_idle, NA))
    }
    if (typeof(value) == "closure") is_idle(body(value)) else is.null(value)
  }

  # A key for each global that was set since the last message, and null for each that has gone.
  changes <- function() {
    now <- as.list.environment(globalenv())
    old <- intersect(names(now), names(seen))
    others <- setdiff(old, likely_changed)
    if (identical(now[others], seen[others])) old <- setdiff(old, others)
    differs <- !as.logical(Map(identical, now[old], seen[old]))
    set <- c(old[differs], setdiff(names(now), names(seen)))
    keys <- vapply(now[set], function(value) if (is_stub(value)) "" else hold(value), "")
    gone <- setdiff(names(seen), names(now))
    seen <<- now
    json_dict(structure(c(json_text(keys), rep("null", length(gone))), names = c(set, gone)))
  }

  synchronise <- function(changed, removed, released) {
    for (name in names(changed)) {
      assign(name, if (nzchar(changed[[name]])) held[[changed[[name]]]], globalenv())
    }
    rm(list = as.character(removed), envir = globalenv())
    rm(list = as.character(released), envir = held)
    seen <<- as.list.environment(globalenv())
  }

  # Faults -----------------------------------------------------------------------------------

  place_of <- function(reference) {
    file <- attr(reference, "srcfile")$filename
    if (isTRUE(grepl("^<cell \\d+>$", file))) {
      list(cell = as.numeric(gsub("\\D", "", file)), line = reference[[1]])
    }
  }

  innermost_place <- function() {
    for (frame in rev(sys.calls())) {
      if (length(place <- place_of(attr(frame, "srcref")))) return(place)
    }
  }

  fault_of <- function(error, place) {
    text <- substr(valid_text(paste(conditionMessage(error), collapse = " ")), 1, 1000)
    if (grepl("^cannot allocate|memory exhausted", text)) quit("no", OUT_OF_MEMORY, FALSE)
    called <- if (is.call(conditionCall(error))) conditionCall(error)[[1]]
    named <- is.name(called) && !as.character(called) %in% c("eval", "doTryCatch")
    reason <- paste0("Error", if (named) paste0(" in ", called, "()"), ": ", text)
    pattern <- "(?:object '|could not find function \")(.+?)(?:' not found|\")"
    missing <- regmatches(text, regexec(pattern, text, perl = TRUE))[[1]][-1]
    reason <- paste0(reason, about_packages(error, grepl("could not find function", text)))
    list(failure = c(list(reason = reason), place), missing = if (length(missing)) missing)
  }

  # The fields that `work` returns, or those of its fault.
  attempt <- function(work) {
    place <- NULL
    note_place <- function(error) place <<- innermost_place()
    fields <- tryCatch(withCallingHandlers(work(), error = note_place), error = identity)
    if (!inherits(fields, "error")) return(fields)
    fault <- fault_of(fields, place)
    if (attach_provider(fault$missing)) attempt(work) else vapply(fault, plain, "")
  }

  # Requests ---------------------------------------------------------------------------------

  execute <- function(index) {
    statement <- statements[[index]]
    likely_changed <<- statement$binds
    if (is.null(globalenv()$.Random.seed)) reseed()
    fault <- attempt(function() {
      result <- as_student(withVisible(eval(statement$code, globalenv())))
      if (result$visible && !inherits(result$value, "gg")) {
        eval(as.call(c(print, quote(value))), result["value"], globalenv())
      }
      NULL
    })
    c(fault, drawn())
  }

  value_of <- function(key) attempt(function() c(value = plain(held[[key]])))

  function_at <- function(key) {
    answer <- held[[key]]
    c(is_function = plain(is.function(answer)), at = plain(place_of(attr(answer, "srcref"))))
  }

  call_function <- function(key, name, forbid, ...) {
    # By name, so that R's messages and `substitute` see names and not the numbers.
    given <- structure(list(...), names = sprintf("input%d", seq_len(...length())))
    invocation <- as.call(lapply(c(name, names(given)), as.name))
    given[[name]] <- held[[key]]
    result <- function() as_student(eval(invocation, given, globalenv()))
    forbidding(forbid, attempt(function() c(value = plain(result()))))
  }

  write_line("")
  serve()
})

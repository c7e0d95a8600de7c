# Make the sandbox pass for the student's own computer, and behave alike at every regrade.

TIDYVERSE <- c("ggplot2", "tibble", "tidyr", "readr", "purrr", "dplyr", "stringr", "forcats")
open_file <- file
scratch <- getwd()
seed <- 0
given_files <- character()
said_to_exist <- character()
installed <- list.files(.libPaths())
mentioned <- character()
absent <- character()
options(keep.parse.data = FALSE)

move_in <- function(files, start) {
  given_files <<- structure(file.path(scratch, files), names = base_name(as.character(files)))
  seed <<- start
  for (name in c("file", "gzfile", "url", "file.exists", "normalizePath")) redirect(name)
  attach(stand_ins, name = "grader", warn.conflicts = FALSE)
  reseed()
}

reseed <- function() {
  set.seed(seed)
  NULL
}

# Files ----------------------------------------------------------------------------------------

base_name <- function(path) tolower(sub("[?].*", "", sub(".*[/\\\\]", "", path)))

# A path from another computer, or a URL, leads to the given file of the same name.
found_file <- function(path) {
  if (!is.character(path) || length(path) != 1) return(path)
  given <- given_files[base_name(path)]
  if (is.na(given) || file.access(path, 4) == 0) path else unname(given)
}

redirect <- function(name) {
  original <- get(name, baseenv())
  reader <- if (name == "url") open_file else original
  unlockBinding(name, baseenv())
  assign(name, envir = baseenv(), function(...) {
    given <- list(...)
    mode <- c(given$open, if (length(given) > 1) given[[2]], "")[[1]]
    if (!length(given) || grepl("^[wa]", mode)) return(original(...))
    # readr normalises a path before it reads or writes, but asks first only before it reads.
    if (name == "normalizePath" && !identical(given[[1]], said_to_exist)) return(original(...))
    if (name == "file.exists") said_to_exist <<- given[[1]]
    found <- found_file(given[[1]])
    if (identical(found, given[[1]])) original(...) else do.call(reader, c(found, given[-1]))
  })
}

# Packages -------------------------------------------------------------------------------------

note_packages <- function(source) {
  words <- strsplit(source, "[^[:alnum:].]+", perl = TRUE)[[1]]
  if ("tidyverse" %in% words) words <- c(words, TIDYVERSE)
  if ("dplyr" %in% words) words <- c(words, "magrittr") # For `%>%`.
  mentioned <<- union(mentioned, intersect(words, installed))
}

attach_quietly <- function(package) require(package, character.only = TRUE, quietly = TRUE)

# The `library` call may be further down, or have failed for another package's sake.
attach_provider <- function(name) {
  for (package in if (length(name)) setdiff(mentioned, .packages())) {
    exports <- system.file("Meta", "nsInfo.rds", package = package)
    if (nzchar(exports) && name %in% readRDS(exports)$exports) return(attach_quietly(package))
  }
  FALSE
}

about_packages <- function(error, lacks_function) {
  if (inherits(error, "packageNotFoundError")) {
    absent <<- union(absent, error$package)
    if (error$package != "tidyverse") return(". The grader does not have it.")
    parts <- Filter(attach_quietly, intersect(TIDYVERSE, installed))
    return(paste0(". The grader has only these parts, which were loaded: ", toString(parts), "."))
  }
  if (lacks_function && length(absent)) {
    paste0(". It may be in ", toString(absent), ", which the grader does not have.")
  }
}

# Stand-ins ------------------------------------------------------------------------------------

DEVICES <- c("png", "jpeg", "pdf", "svg", "dev.new", "x11", "X11", "windows", "quartz")
SKIPPED <- c("install.packages", "update.packages", "download.file", "View", "browser")
skipped <- function(...) invisible()
numbers_file <- NULL
banned <- list()

# `utils::install.packages` and `stats::predict` must meet the same fate as the bare names.
qualified <- function(look_up) {
  function(package, name) {
    package <- as.character(substitute(package))
    name <- as.character(substitute(name))
    own <- c(banned, stand_ins, if (package %in% c("knitr", "here")) for_documents)[[name]]
    if (is.null(own)) look_up(package, name) else own
  }
}

stand_ins <- list(
  grader.check = function(name) invisible(ask(check = as.character(name)[1])),
  .use_numbers = function(file) numbers_file <<- file,
  my_numbers = function(generator) {
    numbers <- ask(numbers = generator, file = numbers_file, id = globalenv()$STUDENT_ID)
    if (is.null(numbers)) stop("the handout has no numbers of that name") else numbers
  },
  file.choose = function(...) {
    tables <- given_files[endsWith(names(given_files), ".csv")]
    if (length(tables) == 1) tables[[1]] else stop("nobody can choose a file during grading")
  },
  set.seed = function(seed, ...) set.seed(if (is.null(seed)) runner$seed else seed, ...),
  setwd = function(dir) {
    inside <- tryCatch(startsWith(normalizePath(dir, mustWork = TRUE), scratch), error = skipped)
    invisible(if (isTRUE(inside)) setwd(dir) else getwd())
  },
  `::` = qualified(getExportedValue),
  `:::` = qualified(function(package, name) get(name, asNamespace(package), inherits = FALSE))
)
stand_ins[c("quit", "q")] <- list(function(...) stop("the code asked R to quit", call. = FALSE))
stand_ins[DEVICES] <- list(open_device)
stand_ins[SKIPPED] <- list(skipped)
for_documents <- list(
  opts_chunk = list(set = skipped), opts_knit = list(set = skipped), include_graphics = skipped,
  kable = function(x, ...) x, here = file.path
)

# The fields that `work` gives, unless it calls a library's function of one of these names, or one
# of its methods. Libraries find each other's functions without the search path.
forbidding <- function(names, work) {
  if (!length(names)) return(work)
  found <- NULL
  visible <- unlist(lapply(grep("^package:", search(), value = TRUE), ls))
  names <- union(names, visible[sub("[.].*", "", visible) %in% names])
  banned <<- sapply(names, simplify = FALSE, function(name) function(...) {
    reason <- sprintf("it calls `%s`, which this problem asks you to do without", name)
    found <<- c(failure = plain(c(list(reason = reason), innermost_place())))
    stop(reason)
  })
  attach(banned, name = "banned", warn.conflicts = FALSE)
  on.exit({
    banned <<- list()
    if ("banned" %in% search()) detach("banned")
  })
  force(work)
  if (is.null(found)) work else found
}

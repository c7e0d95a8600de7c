# A handout's own numbers and self-checks, in base R. They look at an answer's form alone.

# The same as `set_for` in variants.py.
set_for <- function(typed) {
  if (is.numeric(typed)) typed <- format(typed, scientific = FALSE)
  if (!is.character(typed) || length(typed) != 1 || is.na(typed)) typed <- ""
  bytes <- as.integer(charToRaw(enc2utf8(typed)))
  bytes <- ifelse(bytes %in% 65:90, bytes + 32, bytes)
  bytes <- bytes[bytes %in% c(48:57, 97:122)]
  bytes <- utils::head(bytes[cumsum(bytes != 48) > 0], 100)
  if (!length(bytes)) {
    cat("Type your ID as", ID_NAME, "at the top and run that chunk: these will change.\n")
  }
  Reduce(function(state, byte) ((state + byte) * 48271) %% (2^31 - 1), bytes, 0) %% length(SETS)
}

my_numbers <- function(generator) {
  index <- set_for(get0(ID_NAME, parent.frame()))
  numbers <- SETS[[index + 1]][[generator]]
  cat("Your numbers (set ", index, ")\n", sep = "")
  for (name in names(numbers)) {
    value <- numbers[[name]]
    cat(name, "=\n")
    if (length(unlist(value)) <= 40) print(value) else writeLines(describe(value))
  }
  invisible(numbers)
}

simplify <- function(text) tolower(gsub("[^[:alnum:]]", "", text))

describe_shape <- function(shape) {
  if (prod(shape) == 1) return("a number")
  if (length(shape) == 1) return(paste("a vector of", shape, "numbers"))
  paste("a", paste(shape, collapse = " x "), if (length(shape) == 2) "matrix" else "array")
}

describe_table <- function(rows, columns) {
  paste("a data frame of", rows, "rows, with the columns", toString(columns))
}

describe_parts <- function(count, parts) sprintf("a list of %d items (%s)", count, toString(parts))

shape_of <- function(value) if (is.null(dim(value))) length(value) else dim(value)

describe <- function(value) {
  if (is.null(value)) return("NULL")
  if (is.data.frame(value)) return(describe_table(nrow(value), names(value)))
  if (is.numeric(value) || is.logical(value)) return(describe_shape(shape_of(value)))
  if (is.character(value) || is.factor(value)) return("text")
  if (is.object(value) || !is.list(value)) return(paste("an object of class", class(value)[1]))
  describe_parts(length(value), vapply(utils::head(value), describe, ""))
}

needed <- function(form) {
  switch(form$kind,
    text = "text",
    numbers = if (is.null(form$shape)) "numbers" else describe_shape(form$shape),
    table = describe_table(form$rows, form$columns),
    parts = paste0(
      describe_parts(length(form$parts), vapply(form$parts, needed, "")),
      if (length(form$keys)) paste(" named", toString(form$keys))
    )
  )
}

fits <- function(value, form, asked = NULL) {
  if (isS4(value)) value <- as.matrix(value)
  labels <- if (length(dim(value)) == 2) colnames(value) else names(value)
  switch(form$kind,
    text = length(unlist(value)) == 1 && (is.character(unlist(value)) || is.factor(unlist(value))),
    table = is.data.frame(value) && nrow(value) == form$rows &&
      ncol(value) <= length(form$columns) &&
      sum(!simplify(form$columns) %in% simplify(labels)) <= is.character(attr(value, "row.names")),
    numbers = fits_numbers(value, form$shape, labels),
    parts = fits_parts(value, form, asked)
  )
}

fits_numbers <- function(value, shape, labels) {
  if (is.data.frame(value)) value <- as.matrix(value)
  if (is.list(value) && length(unique(lengths(value))) == 1) {
    value <- do.call(rbind, lapply(value, c))
  }
  if (!(is.numeric(value) || is.logical(value) || is.complex(value))) return(FALSE)
  if (is.null(shape)) return(length(value) > 0)
  is_prediction <- identical(labels, c("fit", "lwr", "upr")) && length(value) == 3
  if (is_prediction && prod(shape) <= 2) return(TRUE)
  identical(as.numeric(shape_of(value)[shape_of(value) != 1]), shape[shape != 1])
}

fits_parts <- function(value, form, asked) {
  if (is.matrix(value)) value <- asplit(value, if (nrow(value) == length(form$parts)) 1 else 2)
  if (length(value) != length(form$parts) || !(is.atomic(value) || is.list(value))) return(FALSE)
  wanted <- c(form$keys, asked)[seq_along(form$parts)]
  order <- match(simplify(wanted), simplify(names(value)))
  by_name <- length(order) && !anyNA(order) && !anyDuplicated(order)
  if (length(form$keys) && length(names(value)) && !by_name) return(FALSE)
  all(mapply(fits, as.list(value)[if (by_name) order else TRUE], form$parts))
}

form_complaint <- function(value, forms, asked) {
  if (!any(vapply(forms, fits, NA, value = value, asked = asked))) {
    return(paste0("is ", describe(value), "; it needs to be ", needed(forms[[1]])))
  }
  if (anyNA(value, recursive = TRUE)) "is NA or NaN, at least in part"
}

function_complaint <- function(answer, check) {
  if (!is.function(answer)) return(paste0("is ", describe(answer), "; it needs to be a function"))
  for (at in seq_along(check$inputs)) {
    got <- tryCatch(do.call(answer, unname(check$inputs[[at]])), error = identity)
    if (inherits(got, "error")) return(paste("stopped on an example:", conditionMessage(got)))
    complaint <- form_complaint(got, check$forms[at], check$names)
    if (length(complaint)) {
      given <- paste(names(check$inputs[[at]]), "is", vapply(check$inputs[[at]], describe, ""))
      return(paste0("gave a result that ", complaint, ", where ", toString(given)))
    }
  }
}

choice_complaint <- function(answer, check) {
  keys <- names(check$options)
  said <- simplify(if (is.language(answer)) deparse1(answer) else unlist(answer))
  known <- simplify(c(keys, check$options, paste(keys, check$options)))
  known <- c(known, c(yes = "true", no = "false")[intersect(known, c("yes", "no"))])
  chosen <- said %in% known | sub("^(model|option|choice|answer)", "", said) %in% known
  if (!length(said) || !all(chosen) || length(said) > 1 && !check$several) {
    paste("needs to be", if (check$several) "one or more of:" else "one of:", toString(keys))
  }
}

plot_complaint <- function(answer) {
  is_plot <- inherits(answer, c("ggplot", "recordedplot", "trellis"))
  if (!is_plot && grDevices::dev.cur() == 1) "has no plot yet"
}

formula_complaint <- function(answer) {
  if (!is.character(unlist(answer))) return("needs to be text, between quotes")
  if (any(grepl("(^|= )[.]{3}\\s*$", unlist(answer)))) "still has its `...`"
}

grader.check <- function(name) {
  check <- CHECKS[[name]]
  if (is.null(check)) stop("There is no self-check called ", name, ".", call. = FALSE)
  answer <- get0(name, parent.frame())
  complaint <- switch(if (is.null(answer) && check$kind != "plot") "blank" else check$kind,
    blank = "has no answer yet",
    plot = plot_complaint(answer),
    "function" = function_complaint(answer, check),
    choice = choice_complaint(answer, check),
    value = form_complaint(answer, check$forms, check$names),
    formula_complaint(answer)
  )
  if (is.null(complaint)) return(writeLines(paste0(name, ": ", FORM_ONLY)))
  writeLines(paste0("Not yet: `", name, "` ", complaint, "."))
}

# Attached, so that `rm(list = ls())` spares them.
if ("grader" %in% search()) detach("grader")
attach(list(grader.check = grader.check, my_numbers = my_numbers), name = "grader")

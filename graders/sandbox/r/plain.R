# Any R value as plain data, in the JSON of docs/architecture.md.

MAX_DEPTH <- 12
MAX_ENTRIES <- 2e6
BASE64 <- charToRaw(paste(c(LETTERS, letters, 0:9, "+", "/"), collapse = ""))
room <- MAX_ENTRIES

plain <- function(value) {
  force(value)
  room <<- MAX_ENTRIES
  too_large <- function(...) opaque("more than 2,000,000 entries")
  tryCatch(reduce(value, MAX_DEPTH), too_large = too_large)
}

reduce <- function(value, depth) {
  if (depth == 0) return(opaque("something nested too deeply"))
  if (is.null(value)) return("null")
  if (inherits(value, c("ggplot", "recordedplot", "trellis"))) return(drawing(value))
  if (inherits(value, "formula")) return(json_text(deparse1(value)))
  if (is.function(value)) return(opaque("a function"))
  room <<- room - max(1, if (is.null(dim(value))) length(value) else prod(dim(value)))
  if (room < 0) stop(errorCondition("too large", class = "too_large"))
  if (isS4(value) && inherits(value, "Matrix")) value <- as.matrix(value)
  if (is.data.frame(value)) return(json_table(value))
  if (is.atomic(value)) return(reduce_atomic(value))
  if (!is.list(value) || is.object(value) && !inherits(value, c("eigen", "by", "listof", "AsIs"))) {
    return(opaque(paste("an object of class", class(value)[1])))
  }
  items <- vapply(unclass(value), reduce, "", depth - 1, USE.NAMES = FALSE)
  if (has_labels(value)) json_dict(structure(items, names = names(value))) else json_list(items)
}

has_labels <- function(value) {
  labels <- names(value)
  length(labels) && all(nzchar(labels)) && !anyNA(labels) && !anyDuplicated(labels)
}

reduce_atomic <- function(value) {
  if (is.complex(value)) {
    # `eigen` can give right, real answers a complex type and a trace of rounding.
    is_real <- max(0, abs(Im(value))) <= 1e-9 * max(0, abs(Re(value)))
    if (!isTRUE(is_real)) return(opaque("complex numbers"))
    value <- Re(value)
  }
  if (length(dim(value)) > 1) {
    # As from `predict`: the names say which number is which.
    if (is.matrix(value) && nrow(value) == 1 && length(colnames(value)) > 1) {
      return(json_table(as.data.frame(unclass(value))))
    }
    if (!is_text(value)) return(json_array(value))
    return(json_list(apply(value, 1, function(row) json_list(json_entries(row)))))
  }
  if (has_labels(value)) {
    labels <- json_list(json_text(names(value)))
    return(tagged("series", labels = labels, values = json_column(value)))
  }
  if (length(value) == 1) json_entries(value) else json_column(value)
}

is_text <- function(value) !(is.numeric(value) || is.logical(value))

json_entries <- function(value) {
  if (is_text(value)) return(ifelse(is.na(value), "null", json_text(as.character(value))))
  if (is.logical(value)) return(ifelse(is.na(value), "null", tolower(value)))
  value <- as.double(value)
  word <- ifelse(is.na(value), "nan", ifelse(value > 0, "inf", "-inf"))
  ifelse(is.finite(value), sprintf("%.17g", value), tagged("float", text = json_text(word)))
}

json_column <- function(value) {
  if (is_text(value) || is.logical(value) && anyNA(value)) return(json_list(json_entries(value)))
  json_array(as.vector(value))
}

# R stores an array column by column.
json_array <- function(value) {
  shape <- if (is.null(dim(value))) length(value) else dim(value)
  entries <- as.vector(aperm(array(as.vector(value), shape)))
  if (anyNA(entries)) entries <- as.double(entries)
  dtype <- c(double = "float64", integer = "int64", logical = "bool")[[typeof(entries)]]
  bytes <- if (dtype == "bool") as.raw(entries) else writeBin(entries, raw(), 8, "little")
  shape <- json_list(sprintf("%d", shape))
  tagged("array", dtype = json_text(dtype), shape = shape, data = base64(bytes))
}

json_table <- function(table) {
  # `aggregate` can put a whole matrix in one column.
  if (any(vapply(table, NCOL, 0) > 1)) table <- do.call(data.frame, c(table, check.names = FALSE))
  rows <- attr(table, "row.names")
  tagged(
    "table",
    names = json_list(json_text(names(table))), columns = json_list(vapply(table, json_column, "")),
    labels = if (is.character(rows)) json_list(json_text(rows)) else "null"
  )
}

base64 <- function(bytes) {
  padding <- -length(bytes) %% 3
  groups <- colSums(matrix(as.integer(c(bytes, raw(padding))), 3) * c(65536, 256, 1))
  digits <- BASE64[rep(groups, each = 4) %/% c(262144, 4096, 64, 1) %% 64 + 1]
  digits[length(digits) + 1 - seq_len(padding)] <- charToRaw("=")
  paste0('"', rawToChar(digits), '"')
}

valid_text <- function(text) iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "?")

json_text <- function(text) {
  text <- gsub('(["\\\\])', "\\\\\\1", valid_text(text), perl = TRUE)
  for (code in if (any(grepl("[\x01-\x1f]", text, perl = TRUE))) 1:31) {
    text <- gsub(intToUtf8(code), sprintf("\\u%04x", code), text, fixed = TRUE)
  }
  paste0('"', text, '"', recycle0 = TRUE)
}

json_list <- function(items) paste0("[", paste(items, collapse = ","), "]")

json_dict <- function(items) {
  pairs <- paste0(json_text(names(items)), ":", items, collapse = ",", recycle0 = TRUE)
  tagged("dict", items = paste0("{", pairs, "}"))
}

tagged <- function(type, ...) {
  fields <- Map(function(name, json) paste0(',"', name, '":', json), ...names(), list(...))
  do.call(paste0, c('{"type":"', type, '"', unname(fields), "}"))
}

opaque <- function(description) tagged("opaque", description = json_text(description))

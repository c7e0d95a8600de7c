# Split a chunk into statements that can succeed or fail one by one.

LONGEST_JOIN <- 200
statements <- list()
has_loops <- FALSE

split_cell <- function(cell, source) {
  lines <- strsplit(source, "\n", fixed = TRUE)[[1]]
  code <- parse_lines(cell, lines, 1, length(lines))
  found <- if (is.expression(code)) described(code) else salvage(cell, lines)
  indices <- length(statements) + seq_along(found)
  statements[indices] <<- found
  has_loops <<- has_loops || any(unlist(lapply(found, `[[`, "loops")))
  note_packages(source)
  # As text, with a tab between names: a thousand small lists would be slow to send.
  fields <- c("line", "column", "binds", "reads", "defines", "loops", "error")
  columns <- lapply(structure(fields, names = fields), function(field) {
    vapply(found, function(statement) paste(statement[[field]], collapse = "\t"), "")
  })
  vapply(c(list(index = as.character(indices)), columns), function(x) json_list(json_text(x)), "")
}

# The code, or the parser's message.
parse_lines <- function(cell, lines, first, last) {
  text <- c(sprintf("#line %d", first), lines[seq(first, length.out = last - first + 1)])
  file <- srcfilecopy(sprintf("<cell %d>", cell), text)
  tryCatch(parse(text = text, srcfile = file, keep.source = TRUE), error = conditionMessage)
}

described <- function(code) {
  unname(Map(code, attr(code, "srcref"), f = function(node, reference) {
    reads <- unique(all.names(node))
    list(
      code = node, line = reference[[1]], column = reference[[2]], binds = unique(bound(node)),
      reads = reads, defines = is_definition(node), loops = any(LOOPS %in% reads)
    )
  }))
}

LOOPS <- c("for", "while", "repeat")
ASSIGNMENTS <- c("<-", "=", "<<-")

head_of <- function(node) if (is.call(node) && is.name(node[[1]])) as.character(node[[1]]) else ""

is_definition <- function(node) {
  if (head_of(node) %in% ASSIGNMENTS) return(head_of(node[[length(node)]]) == "function")
  head_of(node) %in% c("library", "require")
}

# `x$a[1] <- 0` sets `x`.
bound <- function(node) {
  if (head_of(node) %in% c(ASSIGNMENTS, "for") && length(node) > 2) {
    target <- node[[2]]
    while (is.call(target) && length(target) > 1) target <- target[[2]]
    c(as.character(target), bound(node[[length(node)]]))
  } else if (head_of(node) %in% c("{", "(", "if", LOOPS)) {
    unlist(lapply(as.list(node)[-1], bound))
  }
}

# A statement starts on a line with no indent. Pieces are joined while the parser wants more.
salvage <- function(cell, lines) {
  starts <- union(1, grep("^[^\\s#})\\]{]", lines, perl = TRUE))
  ends <- c(starts[-1] - 1, length(lines))
  bare <- gsub("\"[^\"]*\"|'[^']*'|#.*", "", lines)
  depth <- cumsum(nchar(gsub("[^[({]", "", bare)) - nchar(gsub("[^])}]", "", bare)))
  found <- list()
  piece <- 1
  while (piece <= length(starts)) {
    first <- starts[piece]
    joinable <- piece:min(piece + LONGEST_JOIN, length(ends))
    for (last in joinable) {
      code <- parse_lines(cell, lines, first, ends[last])
      if (is.expression(code) || !grepl("end of input|INCOMPLETE_STRING", code)) break
    }
    if (is.expression(code)) {
      found <- c(found, described(code))
    } else {
      # What lies inside the broken brackets is not run. A bracket never closed hides nothing.
      last <- c(joinable[depth[ends[joinable]] <= c(0, depth)[first]], piece)[1]
      found <- c(found, broken(code, lines, first, ends[last]))
    }
    piece <- last + 1
  }
  found
}

broken <- function(complaint, lines, first, last) {
  complaint <- sub("\n.*", "", complaint)
  line <- as.integer(regmatches(complaint, regexec("^<cell \\d+>:(\\d+):", complaint))[[1]][2])
  target <- regexec("^\\s*([\\w.]+)\\s*(?:<-|=)", lines[first], perl = TRUE)
  list(list(
    line = if (isTRUE(line <= last)) line else as.integer(first), column = 0,
    binds = regmatches(lines[first], target)[[1]][-1],
    error = paste("Syntax error:", sub("^<cell \\d+>:\\d+:\\d+: ", "", complaint))
  ))
}

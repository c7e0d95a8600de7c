# A ggplot is read from its layers' data. Any other plot can only be sent as a picture.

MAX_PICTURE <- 300000
LINES <- c("GeomPath", "GeomSmooth")
ANNOTATIONS <- c("GeomText", "GeomLabel", "GeomHline", "GeomVline", "GeomRug", "GeomBlank")
last_page <- 0
# For each of R's 64 devices: the page that it shows, and how many strokes of it have been reported.
pages <- strokes <- numeric(64)

# Every device is this one: it renders nothing, and remembers what was drawn.
open_device <- function(...) {
  grDevices::pdf(NULL, bg = "white")
  grDevices::dev.control("enable")
  pages[grDevices::dev.cur()] <<- 0
  invisible()
}
options(device = open_device)
setHook("before.plot.new", function() {
  if (graphics::par("page")) {
    pages[grDevices::dev.cur()] <<- last_page <<- last_page + 1
    strokes[grDevices::dev.cur()] <<- 0
  }
})

# The page as it stands, if the student has drawn on it since the last message.
drawn <- function() {
  device <- grDevices::dev.cur()
  if (!pages[device]) return(NULL)
  now <- grDevices::recordPlot()
  if (length(now[[1]]) %in% c(0, strokes[device])) return(NULL)
  strokes[device] <<- length(now[[1]])
  c(drawn = plain(list(pages[device], hold(now))))
}

drawing <- function(plot) {
  panels <- NULL
  readable <- inherits(plot, "ggplot")
  if (readable) {
    built <- ggplot2::ggplot_build(plot)
    # R could draw it, so a failure to read it is ours, and must cost the student nothing.
    read_all <- function() unlist(lapply(seq_len(nrow(built$layout$layout)), panel_of, built))
    panels <- tryCatch(read_all(), error = function(...) {
      readable <<- FALSE
      NULL
    })
    known <- c("GeomPoint", "GeomRect", "GeomAbline", LINES, if (length(panels)) ANNOTATIONS)
    readable <- readable && all(vapply(plot$layers, function(one) inherits(one$geom, known), NA))
  }
  picture <- if (readable) "null" else picture_of(plot)
  tagged("drawing", panels = json_list(panels), picture = picture)
}

# Empty if it cannot be drawn: staff then look at the submission itself.
picture_of <- function(plot) {
  path <- tempfile()
  for (scale in c(1, 0.4)) {
    bytes <- tryCatch(error = function(...) raw(), {
      grDevices::png(path, 672 * scale, 480 * scale, res = 96 * scale, type = "cairo")
      tryCatch(print(plot), finally = grDevices::dev.off())
      readBin(path, "raw", MAX_PICTURE + 1)
    })
    if (length(bytes) <= MAX_PICTURE) break
  }
  base64(bytes)
}

panel_of <- function(index, built) {
  scales <- built$layout$get_scales(index)
  shown <- function(geoms) {
    chosen <- vapply(built$plot$layers, function(layer) inherits(layer$geom, geoms), NA)
    Filter(nrow, lapply(built$data[chosen], function(data) data[data$PANEL == index, ]))
  }
  flipped <- inherits(built$plot$coordinates, "CoordFlip")
  axes <- if (flipped) c("y", "x") else c("x", "y")
  pairs <- function(data) {
    rows <- do.call(cbind, lapply(axes, function(axis) unscaled(data[[axis]], scales[[axis]])))
    rows[is.finite(rowSums(rows)), , drop = FALSE]
  }
  span <- built$layout$panel_params[[index]][[paste0(axes[1], ".range")]]
  rule <- function(intercept, slope) {
    x <- seq(span[1], span[2], length.out = 200)
    list(x = x, y = intercept + slope * x)
  }
  curves <- lapply(shown(LINES), function(data) split(data, data$group))
  rules <- lapply(shown("GeomAbline"), function(data) Map(rule, data$intercept, data$slope))
  lines <- lapply(unlist(c(curves, rules), recursive = FALSE), pairs)
  layers <- lapply(shown("GeomPoint"), pairs)
  points <- do.call(rbind, c(list(matrix(0, 0, 2)), layers))
  bars <- lapply(shown("GeomRect"), bars_of, scales)
  if (!nrow(points) && !length(lines) && !length(bars)) return(NULL)
  json_dict(c(
    points = json_array(points), lines = json_list(vapply(lines, json_array, "")),
    bars = json_array(do.call(rbind, c(list(matrix(0, 0, 3)), lapply(bars, `[[`, "rows")))),
    bar_labels = json_list(json_text(unlist(lapply(bars, `[[`, "labels")))),
    x_label = label_of(axes[1], scales, built), y_label = label_of(axes[2], scales, built),
    x_scale = scale_of(axes[1], scales, built), y_scale = scale_of(axes[2], scales, built),
    title = label_of("title", scales, built), layers = json_list(vapply(layers, nrow, 0L))
  ))
}

unscaled <- function(values, scale) {
  values <- as.numeric(values)
  if (is.null(scale$trans)) values else as.numeric(scale$trans$inverse(values))
}

bars_of <- function(data, scales) {
  axes <- if (isTRUE(data$flipped_aes[1])) c("y", "x") else c("x", "y")
  edges <- function(axis) lapply(data[paste0(axis, c("min", "max"))], as.numeric)
  across <- lapply(edges(axes[1]), unscaled, scales[[axes[1]]])
  along <- edges(axes[2])
  extent <- (along[[2]] - along[[1]]) * ifelse(along[[2]] <= 0, -1, 1)
  labels <- rep("", nrow(data))
  if (scales[[axes[1]]]$is_discrete()) {
    labels <- as.character(scales[[axes[1]]]$get_limits())[round((across[[1]] + across[[2]]) / 2)]
  }
  rows <- cbind(across[[1]], across[[2]] - across[[1]], unscaled(extent, scales[[axes[2]]]))
  list(rows = rows, labels = labels)
}

label_of <- function(axis, scales, built) {
  name <- scales[[axis]]$name
  if (is.null(scales[[axis]]) || inherits(name, "waiver")) name <- built$plot$labels[[axis]]
  json_text(paste(as.character(name), collapse = " "))
}

scale_of <- function(axis, scales, built) {
  transforms <- c(scales[[axis]]$trans$name, built$plot$coordinates$trans[[axis]]$name)
  json_text(if (any(grepl("^log(-|$)", transforms))) "log" else "linear")
}

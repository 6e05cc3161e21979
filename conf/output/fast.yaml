# The arrays alone: no GLB, preview or report page.
formats: [npz]
report: false

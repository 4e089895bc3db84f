project = "Kernels"
html_js_files = [("http://localhost:8080/widget/v1/regatta.js", {"defer": "defer"})]
html_theme_options = {"navigation_with_keys": True}

site_name: Kernels
site_url: http://localhost:8000/
theme:
  name: material
  font: false
  features: [navigation.instant, navigation.footer]
  palette:
    - scheme: default
      toggle: { icon: material/weather-night, name: Use the dark theme }
    - scheme: slate
      toggle: { icon: material/weather-sunny, name: Use the light theme }
extra_javascript:
  - path: http://localhost:8080/widget/v1/regatta.js
    defer: true
markdown_extensions:
  - attr_list
  - pymdownx.superfences

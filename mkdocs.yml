# The manual. `./run mkdocs serve` shows it, and `./run mkdocs build` writes it to site/.
# There is no nav list: the navigation follows the folders of docs/.
site_name: treewise
use_directory_urls: false  # so that site/ can be read with no server
theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from the network
extra_css:
  - site.css
hooks:
  - tools/site_links.py
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

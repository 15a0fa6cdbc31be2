<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>{{ one_line(address) }}</loc></url>
{% for release in releases if release.frozen %}
{% for path in ("", "download.html", "cite.html") %}
  <url><loc>{{ one_line(address) }}{{ release.name }}/{{ path }}</loc></url>
{% endfor %}
{% endfor %}
</urlset>

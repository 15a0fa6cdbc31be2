<?xml version="1.0" encoding="utf-8"?>
{# Its times are the releases' dates, never the clock's. Atom demands an author, and a release may name none. #}
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ urn(address or page.title) }}</id>
  <title>{{ one_line(page.title) }}</title>
  <updated>{{ newest.date }}T00:00:00Z</updated>
  <generator>sitegen</generator>
  <author><name>{{ one_line(page.title) }}</name></author>
  <link rel="self" href="{{ one_line(address) }}feed.xml"/>
  <link rel="alternate" href="{{ one_line(address) }}index.html"/>
{% for release in releases %}
{% set name = "Release " + release.name + ("" if release.frozen else " (draft)") %}
  <entry>
    <id>{{ urn(release.digest if release.frozen else (address or page.title) + " " + name) }}</id>
    <title>{{ name }}</title>
    <updated>{{ release.date }}T00:00:00Z</updated>
    <summary>{{ one_line(release.summary) }}</summary>
    <link rel="alternate" href="{{ one_line(address) }}{{ release.name }}/index.html"/>
{% for author in (release.citation.authors if release.citation else ()) %}
    <author><name>{{ one_line(author) }}</name></author>
{% endfor %}
  </entry>
{% endfor %}
</feed>

"""A site in an S3-compatible bucket. boto3 finds the credentials and the endpoint in its usual places."""

import hashlib
import mimetypes
import re
from base64 import b64encode
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import boto3
import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from sitegen.common.errors import SitegenError
from sitegen.common.messages import Notify
from sitegen.release.hosts.base import ListedSite, not_arrived, release_of
from sitegen.site.entry import RELEASE_NAME
from sitegen.site.outputs import CHUNK, Checked, Output, write_each

CONNECTIONS = 8
_FRONT_PAGE = re.compile(rf"(?:latest/|(?:cite/)?{RELEASE_NAME}/)?index\.html")
_TYPES = mimetypes.MimeTypes()  # Python's own table, the same on every machine


@contextmanager
def open_s3(label: str, bucket: str, prefix: str, notify: Notify) -> Iterator["Bucket"]:
    # Many compatible servers do not know the newer checksum headers; all know Content-MD5.
    config = Config(request_checksum_calculation="when_required", response_checksum_validation="when_required")
    session = botocore.session.get_session()
    # Parsing each file's date, which nothing here needs, would take most of the time of listing a site.
    session.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=str)
    try:
        client = boto3.session.Session(botocore_session=session).client("s3", config=config)
        yield Bucket(label, client, bucket, prefix, notify)
    except (BotoCoreError, ClientError, ValueError) as error:
        # Only its name: a server's own message may quote the credentials.
        cause = error.response["Error"].get("Code") if isinstance(error, ClientError) else type(error).__name__
        raise SitegenError(
            f"{label}: the transfer failed ({cause}).\n"
            "Check the bucket, the AWS credentials and AWS_ENDPOINT_URL. Publishing again resumes."
        ) from None


def _media_type(path: str) -> str:
    kind, packed = _TYPES.guess_type(f"/{path}")
    if packed:  # with no Content-Encoding, or clients would unpack it and its checksum would fail
        return "application/gzip"
    kind = kind or "text/plain"
    return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind


class Bucket(ListedSite):
    def __init__(self, label: str, client: Any, bucket: str, prefix: str, notify: Notify) -> None:
        self._client, self._bucket, self._notify = client, bucket, notify
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        pages = client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=self._prefix)
        items = (item for page in pages for item in page.get("Contents", ()))
        super().__init__(label, {item["Key"].removeprefix(self._prefix): item["ETag"].strip('"') for item in items})

    def hash_of(self, content: bytes) -> str:
        return hashlib.md5(content, usedforsecurity=False).hexdigest()

    def stream(self, path: str) -> Iterator[bytes]:
        try:
            body = self._client.get_object(Bucket=self._bucket, Key=self._prefix + path)["Body"]
        except self._client.exceptions.NoSuchKey:
            raise FileNotFoundError(path) from None
        yield from body.iter_chunks(CHUNK)

    def place(self, paths: Sequence[str]) -> None:
        write_each(map(self.staged.__getitem__, paths), self._send, CONNECTIONS)

    def _send(self, output: Output) -> str:
        path, content = output.path, b"".join(Checked(output))
        if self.listing.get(path) != (md5 := self.hash_of(content)):
            self.listing[path] = self._put(path, content, _media_type(path), may_change=not release_of(path))
            # An encrypted bucket's ETag is not the MD5, and then only reading the file back can tell.
            if self.listing[path] != md5 and self.checksum(path) != output.sha256:
                raise not_arrived(self, path)
        return output.sha256 or ""

    def _put(self, path: str, content: bytes, media_type: str, *, may_change: bool) -> str:
        """Gives the ETag."""
        headers = {"ContentType": media_type, "ContentMD5": b64encode(bytes.fromhex(self.hash_of(content))).decode()}
        headers |= {"CacheControl": "no-cache"} if may_change else {}
        answer = self._client.put_object(Bucket=self._bucket, Key=self._prefix + path, Body=content, **headers)
        return str(answer["ETag"]).strip('"')

    def remove(self, paths: Collection[str]) -> None:
        for path in paths:
            if _FRONT_PAGE.fullmatch(path) and (folder := (self._prefix + path).removesuffix("index.html")):
                self._client.delete_object(Bucket=self._bucket, Key=folder)
            self._client.delete_object(Bucket=self._bucket, Key=self._prefix + path)
            self.listing.pop(path, None)

    def finish(self) -> None:
        """S3's REST endpoint and CloudFront take an address that ends in / for a key, so front pages get that key."""
        super().finish()
        for path, tag in self.listing.items():
            folder = path.removesuffix("index.html")
            if _FRONT_PAGE.fullmatch(path) and self._prefix + folder and self.listing.get(folder) != tag:
                try:
                    self._put(folder, b"".join(self.stream(path)), _media_type(path), may_change=True)
                except ClientError as error:
                    if error.response["ResponseMetadata"]["HTTPStatusCode"] not in (400, 409, 501):
                        raise
                    self._notify(f"{self.label} takes no key that ends in /. Have it serve index.html for a folder.")
                    return

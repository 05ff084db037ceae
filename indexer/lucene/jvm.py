"""The JVM that runs pyserini's Lucene, started lazily and once, with logging disabled.

pyjnius stores a call's receiver on the method object, which all instances of a class share, so
concurrent threads can swap receivers. Call Java inside `lock_jvm`, or through `bind_java_method`.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from kinsense.core.errors import KinsenseError, ResourceError
from kinsense.core.parallel import get_core_count
from kinsense.core.resources import get_java_home

_JVM_OPTIONS = (
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-Xms192m",
    "-Xmn64m",
    # With the defaults, JIT compilation takes a third of the time to index 100 MB.
    "-XX:FreqInlineSize=60",
    "-XX:InlineSmallCode=500",
    "-XX:MaxInlineLevel=4",
    "-XX:Tier4InvocationThreshold=20000",
    "-XX:Tier4MinInvocationThreshold=5000",
    "-XX:Tier4CompileThreshold=100000",
    "-Xrs",  # leave Ctrl-C to Python
    "-XX:-UsePerfData",
    "--enable-native-access=ALL-UNNAMED",
    f"-Djava.util.logging.config.file={os.devnull}",
)
_lock = threading.RLock()
_jvm_process_id: int | None = None


@cache
def load_java_class(name: str) -> Any:
    """Load a Java class. A `name` with a leading dot is relative to `org.apache.lucene`."""
    _check_not_forked()
    with _lock:
        return _get_autoclass()(f"org.apache.lucene{name}" if name.startswith(".") else name)


def cast_java(name: str, value: Any) -> Any:
    """Cast `value` to class `name`, since pyjnius resolves overloads only on exact types."""
    from jnius import cast

    return cast(load_java_class(name), value)


def bind_java_method(value: Any, name: str, signature: str) -> Callable[..., Any]:
    """Bind a method permanently to `value`, so that one thread can call it without the lock."""
    from jnius import JavaClass, JavaMethod, MetaJavaClass, cast

    members = {"__javaclass__": value.__javaclass__, name: JavaMethod(signature)}
    # Distinct class parameters stop this class from replacing the one that autoclass caches.
    private_class = MetaJavaClass.__new__(MetaJavaClass, name, (JavaClass,), members, ("own",))
    receiver = cast(private_class, value)
    # The method alone would not keep its class alive.
    return lambda *arguments: getattr(receiver, name)(*arguments)


@cache
def _get_autoclass() -> Any:
    import jnius_config

    global _jvm_process_id
    if not jnius_config.vm_running:
        _start_jvm()
    _jvm_process_id = os.getpid()
    from pyserini.pyclass import autoclass

    return autoclass


def is_forked() -> bool:
    """Return whether the JVM was started by a parent of this process."""
    return _jvm_process_id not in (None, os.getpid())


def _check_not_forked() -> None:
    """Raise in a forked child, where the JVM lacks its threads and would hang."""
    if is_forked():
        raise ResourceError(
            "Java cannot run in a process that was forked after the JVM started. Call "
            'multiprocessing.set_start_method("spawn") first, or use a single process.'
        )


def _start_jvm() -> None:
    """Start the JVM before pyserini does, since its options warn and slow start-up."""
    import jnius_config

    jar_directory = Path(
        os.environ.get("ANSERINI_CLASSPATH") or str(files("pyserini") / "resources/jars")
    )
    if not (jar := max(jar_directory.glob("anserini-*-fatjar.jar"), default=None)):
        raise ResourceError(
            f"Anserini's jar is missing from {jar_directory}. Install pyserini again."
        )
    os.environ["JAVA_HOME"] = str(get_java_home())
    jnius_config.add_classpath(str(jar))
    collector = "-XX:+UseSerialGC" if get_core_count() <= 4 else "-XX:+UseParallelGC"
    jnius_config.add_options(collector, *_JVM_OPTIONS)
    from jnius import autoclass

    autoclass("java.lang.Object")


@contextmanager
def lock_jvm(make_error: Callable[[str], KinsenseError]) -> Iterator[None]:
    """Hold the global JVM lock, and translate exceptions as `translate_java_errors` does."""
    _check_not_forked()
    with _lock, translate_java_errors(make_error):
        yield


@contextmanager
def translate_java_errors(make_error: Callable[[str], KinsenseError]) -> Iterator[None]:
    """Convert a Java exception to the error that `make_error` builds from its message."""
    _check_not_forked()
    load_java_class("java.lang.Object")
    from jnius import JavaException

    try:
        yield
    except JavaException as error:
        if error.classname == "java.lang.OutOfMemoryError":
            raise ResourceError("Java ran out of memory. Run again with fewer --jobs.") from error
        cause = (error.innermessage or error.classname or str(error)).partition("\n")[0]
        raise make_error(cause[:300]) from error

"""The cloud server: the kernel library's steps, then its own libraries, upgrades and HTTP."""

import contextlib
import http.client
import json
from typing import Any

from kernel import BOTH_LAMPS, FIRST_LAMP, Wiztool, appoint, build_lamps, converse
from world import LOOPBACK, World, check, find, free_ports

STUDIO = """
    # include <BTree.h>
    # include <Continuation.h>
    # include <Iterator.h>

    private inherit json "/lib/util/json";

    BTree tree;
    string trail;

    mixed decoded(string str) { return json::decode(str); }
    string encoded(mixed value) { return json::encode(value); }

    void plant()
    {
        int i;

        tree = new BTree(5);
        for (i = 0; i < 600; i++) tree[i * 37 % 600] = i;
        for (i = 0; i < 600; i += 3) tree[i] = nil;
    }

    int *survey()
    {
        Iterator iter;
        int count, sum, last, key, value;

        for (iter = tree->iterator(), last = -1; !iter->end(); last = key) {
            ({ key, value }) = iter->next();
            if (key <= last) error("Out of order");
            count++;
            sum += value;
        }
        return ({ count, sum });
    }

    static int twice(int n) { trail += "t"; return 2 * n; }
    static void note(mixed n) { trail += n; }

    void relay()
    {
        trail = "";
        new Continuation("twice", 5)->chain("twice")->chain("note")
            ->add(new DelayedContinuation(0.05))
            ->add(new IterativeContinuation("note", new IntIterator(7, 9)))
            ->add("note", ".")->runNext();
    }

    string trail() { return trail; }
"""

WEB_PORT = """
    # include <kernel/user.h>
    # include "/usr/HTTP/api/include/HttpConnection.h"

    void open() { "/usr/System/initd"->set_connection_manager("binary", 0, this_object()); }
    object select(string line) { return clone_object("/usr/odile/obj/web")->connection(); }
    int query_mode(object conn) { return MODE_LINE; }
    int query_timeout(object conn) { return 30; }
    string query_banner(object conn) { return nil; }
"""

WEB_HANDLER = """
    # include <String.h>
    # include "/usr/HTTP/api/include/HttpConnection.h"
    # include "/usr/HTTP/api/include/HttpField.h"
    # include "/usr/HTTP/api/include/HttpRequest.h"
    # include "/usr/HTTP/api/include/HttpResponse.h"

    private inherit json "/lib/util/json";

    object conn;
    string path;

    object connection() { return conn = clone_object(HTTP1_SERVER, this_object()); }

    private void answer(mixed body)
    {
        HttpResponse response;
        HttpFields fields;
        string str;

        str = json::encode(([ "path" : path, "body" : body ]));
        fields = new HttpFields;
        fields->add(new HttpField("Content-Length", strlen(str)));
        response = new HttpResponse(1.1, HTTP_OK, "OK");
        response->setHeaders(fields);
        conn->sendResponse(response);
        conn->sendChunk(new StringBuffer(str));
        conn->doneRequest();
    }

    void receiveRequest(int code, HttpRequest request)
    {
        if (code != 0) return;
        path = request->path();
        if (request->method() == "POST") {
            conn->expectEntity(request->headerValue("Content-Length"));
        } else {
            answer("none");
        }
    }

    void receiveEntity(StringBuffer entity)
    {
        string str, chunk;

        for (str = ""; (chunk=entity->chunk()); str += chunk) ;
        answer(json::decode(str));
    }

    void disconnected() { destruct_object(this_object()); }
"""


def open_web_port(world: World, odile: Wiztool, handler: str) -> None:
    """Serve HTTP on the cloud server's binary port, with one handler object per connection."""
    world.install("/usr/odile/obj/web.c", handler)
    world.install("/usr/odile/sys/port.c", WEB_PORT)
    odile.run("compile /usr/odile/obj/web.c /usr/odile/sys/port.c")
    odile.gives('"/usr/odile/sys/port"->open()', "nil")


def fetch_json(web: http.client.HTTPConnection, path: str, body: object = None) -> Any:
    web.request("GET" if body is None else "POST", path, None if body is None else json.dumps(body))
    response = web.getresponse()
    check(response.status, 200)
    return json.loads(response.read())


def cloud_server(world: World) -> None:
    telnet, binary = free_ports(2)
    world.configure("cloud.dgd", "src", [telnet], [binary])
    odile, guest = Wiztool(world, telnet), Wiztool(world, telnet)
    studio = '"/usr/odile/sys/studio"'
    upgraded = '({ "copper/bright/6", "copper/bright/40" })'
    survey = f"({{ 400, {sum(i for i in range(600) if i * 37 % 600 % 3)} }})"

    def web() -> contextlib.closing[http.client.HTTPConnection]:
        return contextlib.closing(http.client.HTTPConnection(LOOPBACK, binary, world.patience()))

    with world.step("cold boot"):
        world.boot("Initialization complete")
    appoint(world, odile)
    build_lamps(world, odile)
    with world.step("upgrade an inherited library"):
        odile.ed("/usr/odile/lib/fuel.c", "%s/dim/bright/", "0a", "private string wick;", ".")
        find("Successfully upgraded", odile.upgrade("/usr/odile/lib/fuel.c"))
        odile.comes_to(BOTH_LAMPS, upgraded)
    with world.step("an atomic upgrade that breaks an heir is undone"):
        odile.ed("/usr/odile/lib/fuel.c", "%s/glow/shine/")
        find("Errors occured compiling.*lamp", odile.upgrade("-a /usr/odile/lib/fuel.c"))
        odile.gives(BOTH_LAMPS, upgraded)
        odile.ed("/usr/odile/lib/fuel.c", "%s/shine/glow/")
    converse(world, odile, guest)
    with world.step("JSON"):
        world.install("/usr/odile/sys/studio.c", STUDIO)
        odile.run("compile /usr/odile/sys/studio.c")
        odile.gives(studio + r'->decoded("{\"a\": [1, -2.5, true], \"b\": \"x\\ny\"}")',
                    r'([ "a":({ 1, -2.5, 1 }), "b":"x\ny" ])')
        odile.gives(studio + '->encoded(([ "k" : ({ 7, "v" }) ]))', r'"{\"k\":[7,\"v\"]}"')
    with world.step("BTree"):
        odile.gives(f"{studio}->plant()", "nil")
        odile.gives(f"{studio}->survey()", survey)
    with world.step("chained, delayed and iterative continuations"):
        odile.gives(f"{studio}->relay()", "nil")
        odile.comes_to(f"{studio}->trail()", '"tt20789."')
    with world.step("HTTP: GET and POST on one connection"):
        open_web_port(world, odile, WEB_HANDLER)
        with web() as client:
            check(fetch_json(client, "/lamp"), {"path": "/lamp", "body": "none"})
            order = {"oil": list(range(300)), "to": "harbour"}
            check(fetch_json(client, "/order", order), {"path": "/order", "body": order})
    with world.step("hotboot keeps both connections"):
        odile.run("snapshot -f")
        start = len(world.log())
        odile.run("hotboot")
        world.await_log("State restored", start)
        guest.run("say still here")
        odile.expect("Mira says: still here\n")
        odile.gives(BOTH_LAMPS, upgraded)
    with world.step("SIGTERM writes an incremental snapshot"):
        odile.gives(f"{FIRST_LAMP}->later(100, 2)", "nil")
        world.await_exit(terminate=True)
    with world.step("restart from the two snapshots"):
        world.boot("State restored", world.snapshot, world.older_snapshot)
        odile.login("odile")
        odile.comes_to(f"{FIRST_LAMP}->level()", "106")
        odile.gives(f"{studio}->survey()", survey)
        with web() as client:
            check(fetch_json(client, "/back"), {"path": "/back", "body": "none"})
    with world.step("halt"):
        odile.send("halt")
        world.await_exit()

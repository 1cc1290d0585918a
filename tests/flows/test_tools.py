"""Every tool: what a run did, the replay and the exported test do too."""

from pathlib import Path

import pytest
from pydantic import BaseModel

from browseruse.core.errors import SetupError
from tests.flows.kit import call


def test_fields_of_every_kind(bench):
    bench.serve("""<form onsubmit="log([...new FormData(this).values(),
        ed.innerText, city.innerText, vol.ariaValueNow]);
        out.innerText = 'Thanks, saved'; return false">
      <label>Name: * <input name=n></label> <p>Nickname <input name=k></p> <input name=p placeholder="Post code">
      <label>Born <input type=date name=d></label> <label>Level <input type=range name=r></label>
      <label>Notes <textarea name=t></textarea></label>
      <label>Size <select name=s><option>Small<option>Large</select></label>
      <label>Extras <select name=x multiple><option>Milk<option>Sugar<option>Ice</select></label>
      <label><input type=checkbox name=c style="display:none">Gift wrap</label>
      <label><input type=checkbox name=w checked>News</label> <p><input type=radio name=y value=post> By post</p>
      <p><input name=a maxlength=1 aria-label=Code oninput="nextSibling.focus()"><input name=b maxlength=1></p>
      <div id=ed contenteditable aria-label=Story>old</div>
      <div id=city role=combobox aria-label=City tabindex=0 onclick="list.hidden = false">Choose</div>
      <ul id=list role=listbox hidden onclick="city.innerText = event.target.innerText; hidden = true">
        <li role=option>Oslo<li role=option>Lima</ul>
      <div id=vol role=slider aria-label=Volume aria-valuenow=1 tabindex=0
        onkeydown="ariaValueNow -= event.key == 'ArrowUp' ? -1 : 1">o</div>
      <button>Send</button></form><p id=out></p>""")
    typed = {"Name:": "Ada", "Nickname": "A", "Post code": "007", "Born": "1990-02-03", "Level": "70"}
    typed |= {"Notes": "a\nb", "> Code": "42", "Story": "Once", "Volume": "3"}
    script = [call("type_text", on, text=text) for on, text in typed.items()]
    script += [call("select_option", "Size", options="large"), call("select_option", "Extras", options=["Milk", "Ice"])]
    script += [call("select_option", "City", options="Lima")]
    script += [call("click", on) for on in ("Gift", "News", "By post", "Send")]
    bench.record(script, "Sign up {{name}} in {{city}}", variables={"name": "Ada", "city": "Lima"})
    logged = "{},A,007,1990-02-03,70,a\nb,Large,Milk,Ice,on,post,4,2,Once,{},3"
    assert bench.seen == [logged.format("Ada", "Lima")]
    bench.agree([logged.format("李明", "Oslo")], variables={"name": "李明", "city": "Oslo"})


def test_pointing_at_things_without_a_name(bench):
    bench.serve("""<style>.menu a {display:none} .menu:hover a {display:inline}</style>
      <canvas width=200 height=80
        onclick="log('canvas ' + [event.offsetX, event.offsetY].map(n => Math.round(n / 10)))">
      </canvas><svg width=200 height=80><circle cx=30 cy=30 r=20 fill=red onclick="log('red')"/>
        <circle cx=90 cy=30 r=20 fill=blue onclick="log('blue 1')"/><circle cx=150 cy=30 r=20 fill=blue
        onclick="log('blue 2')"/></svg>
      <p><span ondblclick="log('twice')">report.txt</span> <span oncontextmenu="log('menu'); return false">a.txt</span>
      <button onclick="log('shift ' + event.shiftKey)">Pick</button></p>
      <div class=menu>More <a href=# onclick="log('hidden')">Archive</a></div>
      <div draggable=true>Card</div><div ondragover="return false" ondrop="log('dropped')">Bin</div>
      <div style="cursor:move; width:60px; height:60px; background:green" onmousedown="from = event.x;
        document.onmouseup = e => { log('by ' + Math.round((e.x - from) / 10)); document.onmouseup = null }
        "></div>
      <p id=story>The quick brown fox jumps</p><button onmousedown="log(getSelection() + '')">Bold</button>
      <script>onkeydown = (e) => e.key == 'k' && log('key ' + e.ctrlKey)</script>""")
    script = [
        call("click", "<canvas", x=120, y=30),
        call("click", "red"),
        call("click", r"blue|\bblue", after='at="3[34]'),
    ]
    script += [call("click", "report", count=2), call("click", "a.txt", button="right")]
    script += [call("click", "Pick", keys="Shift"), call("hover", "More"), call("click", "Archive")]
    script += [call("drag", "Card", to="Bin"), call("drag", "green", dx=80, via="10,10 40,0")]
    script += [call("select_text", text="quick … fox"), call("click", "Bold"), call("press_key", key="ctrl+k")]
    bench.record(script)
    logged = ["canvas 12,3", "red", "blue 2", "twice", "menu", "shift true", "hidden", "dropped", "by 8"]
    logged = [*logged, "quick brown fox", "key true"]
    assert bench.seen == logged
    bench.agree(logged)


def test_tabs_dialogs_history_and_files(bench, tmp_path):
    bench.web.add("/report.csv", b"a,b", {"Content-Disposition": "attachment; filename=report-2031.csv"})
    bench.serve("<button onclick=\"log('in tab')\">Mark</button><button onclick=window.close()>Close</button>", "/tab")
    bench.serve("<script>log('about')</script>About us", "/about")
    bench.serve("""<button onclick="window.open('/tab')">Open</button> <a href=/report.csv>Report</a>
      <button onclick="log(confirm('Remove 3 files?')); log(prompt('Why?')); alert('Noted')">Remove</button>
      <button onclick="log(confirm('Leave?'))">Leave</button>
      <label>Photo <input type=file onchange="log(files[0].name)"></label>
      <button onclick="setTimeout(() => out.innerText = 'Build finished', 1500)">Build</button><p id=out></p>""")
    (tmp_path / "me.png").write_text("x")
    script = [call("click", "Open"), call("switch_tab", tab=0), call("switch_tab", tab=1), call("click", "Mark")]
    script += [call("click", "Close"), call("click", "Report"), call("click", "Remove")]
    script += [call("answer_dialog", accept=True), call("answer_dialog", accept=True, text="old")]
    script += [call("click", "Leave"), call("answer_dialog", accept=False), call("upload_file", "Photo", path="me.png")]
    script += [call("goto", url="/about"), call("go_back"), call("click", "Build"), call("wait", text="finished")]
    bench.record([*script, call("wait", seconds=0.1)], options={"files": ["me.png"]})
    logged = ["in tab", "true", "old", "false", "me.png", "about"]
    assert bench.seen == logged
    bench.agree(logged)
    assert len(list(Path("downloads").iterdir())) == 2


def test_frames_and_shadow_roots(bench):
    form = """<label>Card <input id=c></label><button onclick="log(name + c.value); o.innerText = 'Saved ' + name"
      >Pay</button><p id=o></p><script>var name = location.hash</script>""".replace("name", "tag")
    bench.serve(form, "/pay")
    bench.serve("<button onclick=\"log('nameless')\">Agree</button>", "/terms")
    bench.serve("""<button onclick="log('top')">Pay</button><iframe title='Home "card"' src=/pay#home></iframe>
      <iframe name=work src={other}/pay#work></iframe><iframe src=/terms></iframe><div id=a></div><div id=b></div>
      <script>for (const [host, mode] of [[a, "open"], [b, "closed"]])
        host.attachShadow({mode}).innerHTML = `<button onclick="log('${mode}')">In ${mode}</button>`</script>""")
    script = [call("type_text", "Card", after="frame work", text="41"), call("click", "Pay", after="frame work")]
    script += [
        call("click", "Pay", after="frame Home"),
        *(call("click", on) for on in ("Pay", "Agree", "open", "closed")),
    ]
    bench.record(script)
    logged = ["#work41", "#home", "top", "nameless", "open", "closed"]
    assert bench.seen == logged
    bench.agree(logged)


def test_scrolling_goes_on_until_the_row_of_the_new_value(bench):
    bench.serve("""<div id=box style="height:200px; overflow:auto"></div><script>let n = 0;
      const more = () => { for (const end = n + 8; n < end; n++) box.insertAdjacentHTML("beforeend",
        `<li style="height:40px">Item ${n} <button onclick="log(${n})">Take</button></li>`) };
      more(); box.onscroll = () => box.scrollTop + 260 > box.scrollHeight && more()</script>""")
    script = [call("scroll", "scrollable", direction="down"), call("click", "Take", after="Item 10")]
    bench.record(script, "Take {{item}}", variables={"item": "Item 10"})
    bench.agree(["27"], variables={"item": "Item 27"})


class Order(BaseModel):
    number: str
    price: float
    heading: str


def receipt(number, date, price, count):
    return f"""<h1>{count}</h1><p>Voucher code: V-{number}</p>
      <table><tr><th>Item<th>Stock<th>Price<tr><td>Tea<td>3<td>{price}<tr><td>Jam<td>4<td>1.10</table>
      <input id=v aria-label=Voucher><button onclick="log(v.value);
        out.innerText = 'Thank you! Your order number is A-{number}, placed on {date}.'">Order</button><p id=out></p>"""


def test_values_are_read_afresh_and_dates_do_not_matter(bench):
    bench.serve(receipt(1001, "Monday 3 March 2031 at 9:15 am", "2.50", "2 things in the basket"))
    output = {"number": "A-1001", "price": 2.5, "heading": "2 things in the basket"}
    script = [call("type_text", "Voucher", text="V-1001"), call("click", "Order"), call("done", output=output)]
    bench.record(script, output=Order)
    bench.serve(receipt(77, "Friday 11 July 2032 at 11:40 pm", "3.75", "1 thing in the basket"))
    read = {"voucher_code": "V-77", "number": "A-77", "price": "3.75", "heading": "1 thing in the basket"}
    assert (bench.replays().output, bench.seen) == (read, ["V-77"])
    assert (bench.run_export(), bench.seen) == (read, ["V-77"])


def test_an_answer_is_read_afresh(bench):
    bench.serve("<p>We found 12 results today</p>")
    bench.record([call("done", answer="There are 12.")], "How many results are there?")
    bench.serve("<p>We found 1 result today</p>")
    assert bench.replays().answer == "1"


def test_extracted_text_is_extracted_again(bench):
    bench.serve("<p>Rain in Oslo</p><p>Sun in Lima</p>")
    script = [call("extract_text", query="Oslo"), call("done", answer="It is going to be wet there, it seems")]
    bench.record(script, "Weather in {{city}}", variables={"city": "Oslo"})
    assert bench.replays(variables={"city": "Lima"}).answer == "Sun in Lima"
    assert bench.run_export(variables={"city": "Lima"}) == {"text": "Sun in Lima"}


def test_a_tool_of_the_users_is_called_again_and_its_new_result_typed(bench):
    codes = iter(["first-code", "second-code"])

    def next_code(user: str) -> str:
        """The code from the user's mail."""
        return f"{user}:{next(codes)}"

    bench.serve("<input aria-label=Code onchange=log(value)>")
    script = [call("next_code", user="ada"), call("type_text", "Code", text="ada:first-code", submit=True)]
    bench.record(script, "Confirm {{user}}", {"tools": [next_code]}, variables={"user": "ada"})
    bench.replays(tools=[next_code], variables={"user": "bob"})
    assert bench.seen == ["bob:second-code"]
    with pytest.raises(SetupError, match="calls next_code, which is not among the tools"):
        bench.replay()
    with pytest.raises(SetupError, match="a plain test cannot"):
        bench.run_export()


def test_handing_over_needs_a_person(bench):
    bench.write("steps:\n- hand_over: Solve the captcha")
    with pytest.raises(SetupError, match="--headed"):
        bench.replay()

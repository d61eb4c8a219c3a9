name: demo
workload:
  timeout: 4s
  http:
    - {name: reset, method: POST, url: "{shop}/reset"}
    - {name: list-items, url: "{shop}/items", expect: {contains: apple}}
    - name: place-order
      url: "{shop}/orders"
      body: '{"item": "apple", "quantity": 2}'
      expect: {status: 201, json: {total: "400"}}
      save: {order: id}
    - {name: await-order, url: "{shop}/orders/{order}?wait", expect: {json: {status: fulfilled}}}
    - {name: stock-taken, url: "{shop}/items/apple", expect: {json: {stock: "98"}}}
    - {name: cancel-order, method: DELETE, url: "{shop}/orders/{order}"}
    - {name: stock-returned, url: "{shop}/items/apple", expect: {json: {stock: "100"}}}
faults:
  - id: wrong-import
    file: worker.py
    line: 9
    original: import orders
    mutated: import order
    expect: [explicit-error]
  - id: worker-crash
    file: worker.py
    line: 23
    original: order["quantity"]
    mutated: order["amount"]
    expect: [explicit-error]
  - id: wrong-key
    file: api.py
    line: 36
    original: item["price"]
    mutated: item["cost"]
    expect: [functional-impact]
  - id: lost-update
    file: worker.py
    line: 28
    original: set_status(order, "fulfilled")
    mutated: time.sleep(3600)
    expect: [functional-impact]
  - id: stock-not-returned
    file: api.py
    line: 54
    original: orders.change_stock(order["item"], order["quantity"])
    mutated: pass
    expect: [functional-impact]
  - id: slow-listing
    file: api.py
    line: 19
    original: 'available.sort(key=lambda item: item["name"])'
    mutated: time.sleep(2)
    expect: [degraded]
  - id: unchecked-name
    file: api.py
    line: 31
    original: not name.isalpha()
    mutated: "False"
    expect: [no-effect]
  - id: late-refund
    file: orders.py
    line: 39
    original: days_since_delivery > 30
    mutated: days_since_delivery > 300
    expect: [not-activated]

"""A small shop on FastAPI, which writes the OpenAPI 3.1 spec itself."""
from datetime import datetime
from decimal import Decimal

from fastapi import Depends, FastAPI, HTTPException, Query
from fastapi.security import HTTPBearer
from pydantic import BaseModel


def logged_in(given=Depends(HTTPBearer())):
    if given.credentials != "hunter2":
        raise HTTPException(401)


class Line(BaseModel):
    id: int
    sku: str


class Order(BaseModel):
    id: int
    customer: str
    amount: Decimal
    note: str | None = None
    updated_at: datetime


class OrderWithLines(Order):
    lines: list[Line]


class OrderPage(BaseModel):
    items: list[Order]
    total: int


app = FastAPI(dependencies=[Depends(logged_in)])
orders: dict[int, OrderWithLines] = {}


@app.get("/orders")
def list_orders(skip: int = 0, limit: int = Query(10, le=20), updated_since: datetime | None = None) -> OrderPage:
    found = [order for _, order in sorted(orders.items()) if not updated_since or order.updated_at >= updated_since]
    return OrderPage(items=found[skip : skip + limit], total=len(found))


@app.get("/orders/{order_id}/lines")
def list_lines(order_id: int) -> list[Line]:
    return orders[order_id].lines


@app.put("/orders")
def replace_orders(given: list[OrderWithLines]) -> None:
    orders.clear()
    orders.update({order.id: order for order in given})

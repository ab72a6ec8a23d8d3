"""The yardstick: what an afternoon with watchdog, pandas, scikit-learn and SQLAlchemy's ORM gives."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sqlalchemy import Column, Float, Integer, LargeBinary, Text, create_engine
from sqlalchemy.orm import declarative_base, sessionmaker
from watchdog.events import FileClosedEvent, FileSystemEventHandler
from watchdog.observers import Observer


class Measurement(declarative_base()):
    __tablename__ = "measurement"
    number = Column(Integer, primary_key=True)
    name, absorbances = Column(Text), Column(LargeBinary)
    prediction, residual, leverage = Column(Float), Column(Float), Column(Float)


class Monitor(FileSystemEventHandler):
    def __init__(self):
        table = pd.read_csv("table.csv", index_col=0).to_numpy()
        self.pls = PLSRegression(10, scale=False).fit(table[:, 1:], table[:, 0])
        self.variances = self.pls.x_scores_.var(axis=0, ddof=1)
        database = create_engine("sqlite:///plain.db")
        Measurement.metadata.create_all(database)
        self.sessions = sessionmaker(database)

    def dispatch(self, event):
        self.take(Path(event.src_path))

    def take(self, file):
        spectrum = pd.read_csv(file)["absorbance"].to_numpy().reshape(1, -1)
        scores = self.pls.transform(spectrum)
        row = Measurement(
            name=file.stem,
            absorbances=spectrum.tobytes(),
            prediction=self.pls.predict(spectrum).item(),
            residual=np.sum((spectrum - self.pls.inverse_transform(scores)) ** 2),
            leverage=np.sum(scores**2 / self.variances),
        )
        with self.sessions.begin() as session:
            session.add(row)
        print(file.stem, flush=True)


if __name__ == "__main__":
    monitor, observer = Monitor(), Observer()
    observer.schedule(monitor, "incoming", event_filter=[FileClosedEvent])
    observer.start()
    for waiting in Path("incoming").iterdir():
        monitor.take(waiting)
    observer.join()

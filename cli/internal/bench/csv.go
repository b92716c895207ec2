package bench

import (
	"encoding/csv"
	"io"
	"strconv"
)

var csvHeader = []string{
	"adapter", "backend", "clock", "kernel", "workgroup", "threads", "default", "winner", "verified", "status", "reason",
	"samples", "median_seconds", "low_seconds", "high_seconds", "items_per_second", "bytes_per_second",
	"fill_share", "speedup_over_cpu", "speedup_over_default",
}

// WriteCSV writes a row for each candidate.
func (r *Report) WriteCSV(w io.Writer) error {
	rows := [][]string{csvHeader}
	for _, sweep := range r.Kernels {
		for _, c := range sweep.Candidates {
			row := append([]string{
				r.Adapter.Name, r.Adapter.Backend, r.Clock, string(sweep.Name), c.Workgroup.String(), strconv.Itoa(c.Threads),
				strconv.FormatBool(c.Workgroup == sweep.Default), strconv.FormatBool(c.Workgroup == sweep.Winner),
				strconv.FormatBool(c.Verified), string(c.Status), c.Reason,
			}, c.csvCells()...)
			rows = append(rows, append(row, make([]string, len(csvHeader)-len(row))...))
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (t *Timing) csvCells() (cells []string) {
	if t == nil {
		return nil
	}
	numbers := []float64{
		float64(len(t.Samples)), t.Seconds.Median, t.Seconds.Low, t.Seconds.High, t.ItemsPerSecond, t.BytesPerSecond, t.FillShare, t.OverCPU,
	}
	if t.OverDefault != nil {
		numbers = append(numbers, t.OverDefault.Median)
	}
	for _, number := range numbers {
		cells = append(cells, strconv.FormatFloat(number, 'g', 6, 64))
	}
	return cells
}
